# Writes OUTPUT, the tables of host/base/embedded.h, from FILES (paths below ROOT).
set(source "#include \"base/embedded.h\"\n")

# Adds the files that match `pattern`, whose one group is the name.
function(add_table table pattern)
  set(names "")
  foreach(path IN LISTS FILES)
    if(path MATCHES "${pattern}")
      list(APPEND names "${CMAKE_MATCH_1}")
      set("path_of_${CMAKE_MATCH_1}" "${path}")
    endif()
  endforeach()
  list(SORT names)

  set(rows "")
  foreach(name IN LISTS names)
    string(MAKE_C_IDENTIFIER "${table}_${name}" array)
    file(READ "${ROOT}/${path_of_${name}}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND source "static const unsigned char ${array}[] = {${bytes}0};\n")
    string(APPEND rows "    {\"${name}\", (const char *)${array}},\n")
  endforeach()
  set(source "${source}const pd_shipped pd_embedded_${table}[] = {\n${rows}    {0, 0}};\n" PARENT_SCOPE)
endfunction()

add_table(kernels "^kernels/(.*)$")
add_table(examples "^configs/([^/]*)[.]yaml$")
add_table(models "^configs/models/([^/]*)[.]yaml$")
file(WRITE "${OUTPUT}" "${source}")
