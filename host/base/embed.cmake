# Writes OUTPUT, the table of host/base/embedded.h, from FILES (paths below ROOT).
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)file${index}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n${arrays}"
  "const pd_embedded_file pd_embedded_files[] = {\n${rows}    {0, 0}};\n")
