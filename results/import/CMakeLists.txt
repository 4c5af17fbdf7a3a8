target_sources(nodebench_results PRIVATE
  assemble.cpp
  babelstream.cpp
  google_benchmark.cpp
  gtbench.cpp
  imb.cpp
  logs.cpp
  message.cpp
  nvbandwidth.cpp
  nvbandwidth_json.cpp
  nvbandwidth_matrix.cpp
  osu.cpp
  source.cpp
  stream.cpp
  stream_kernel.cpp)
