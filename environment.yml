# All that pendula needs to be built and run without root. docs/install.md has the commands.
name: pendula
channels: [conda-forge]
dependencies:
  - c-compiler # at run time too, for --device cpu
  - cmake >=3.20
  - make
  - pkg-config
  - cairo
  - expat # this and the next two are named by Cairo's pkg-config file
  - freetype
  - xorg-xorgproto
  - hdf5
  - icu
  - json-c
  - liblapack
  - libmicrohttpd
  - libnetcdf
  - libpng
  - ocl-icd
  - opencl-headers
  - pango
  - xxhash
  - yaml
  - zlib
