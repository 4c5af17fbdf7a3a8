# The releases of the small libraries that are built where the site has none.

set(pinned_libraries benchmark CLI11 fmt hwy nlohmann_json tomlplusplus)
set(pin_benchmark 1.9.5 google/benchmark 192ef10025eb2c4cdd392bc502f0c852196baa48)
set(pin_CLI11 2.7.2 CLIUtils/CLI11 cbd58a3696887b34c70949aef21a71735a0c2ad5)
set(pin_fmt 12.2.0 fmtlib/fmt 1be298e1bd68957e4cd352e1f676f00e07dcfb57)
set(pin_hwy 1.4.0 google/highway 2607d3b5b0113992fe84d3848859eae13b3b52c1)
set(pin_nlohmann_json 3.11.3 nlohmann/json 9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03)
set(pin_tomlplusplus 3.4.0 marzer/tomlplusplus 30172438cee64926dc41fdd9c11fb3ba5b2ba9de)

set(NODEBENCH_ARCHIVES https://github.com CACHE STRING "Serves OWNER/NAME/archive/COMMIT.tar.gz")

# nodebench_pin(NAME): sets `version` and `url`.
function(nodebench_pin name)
  list(POP_FRONT pin_${name} version repository commit)
  set(version ${version} PARENT_SCOPE)
  set(url ${NODEBENCH_ARCHIVES}/${repository}/archive/${commit}.tar.gz PARENT_SCOPE)
endfunction()
