# Everything that builds and tests Sortal, from conda-forge and without root. docs/clusters.md has the commands.
name: sortal
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - pkg-config
  - libhwy
  - fmt
  - nlohmann_json
  - libboost-devel
  - libarchive
  - icu
  - fast_float
  - pugixml
  - zlib
  - bzip2
  - liblzma-devel
  - zstd
  - lz4-c
  - readstat
  - htslib
  - expat
  - openmpi
  - libarrow >=20
  - libparquet
  # For the tests.
  - catch2
  - benchmark
  - python
  - numpy
  - pytest
  - pandas
  - odfpy
  - openpyxl
  - xlsxwriter
  - pyreadstat
  - polars
  - pyarrow
  - scikit-learn
