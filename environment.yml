# Builds warpglass with no root, for any Linux with glibc 2.28 or later. `./dev package` uses it.
name: warpglass
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake=3.31
  - ninja
  - nodejs=20
  - patchelf
  - pkg-config
  - python=3.12
  - cli11=2.3
  - eigen=3.4
  - elfutils
  - fmt=9
  - font-ttf-dejavu-sans-mono
  - freetype
  - isa-l
  - libboost-headers=1.82
  - libhwy=1.1
  - liblzma-devel
  - libsqlite<3.49 # Later ones bring 35 MB of ICU.
  - ncurses
  - opencl-headers
  - openssl=3
  - tomlplusplus
  - zeromq
  - zlib
  - zstd
