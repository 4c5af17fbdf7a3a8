#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/compare/setup.hpp"

namespace nodebench::fleet {

/// A headline as a file stores it.
struct Reading {
  double value = 0;  ///< above zero, in the headline's unit
  /// At least one. A lone one has no name, so that it stands beside those of any other node.
  std::vector<Part> parts{};
  Names lost_parts{};
  std::string share{};  ///< as in HeadlineKind
  double noise = 0;     ///< the relative error of the value that its own rounds suggest
};

/// What `mpi_bench --matrix` tells of one host.
struct HostLinks {
  std::vector<double> rates{};  ///< GB/s
  Names slow_in{};              ///< the quantities in which the suite found all its links slow
};

/// What is kept of one result file, or of the latest ones of a host. All of its text is untrusted.
struct Node {
  std::string file;
  std::string host{};     ///< as Slurm names it, if the file tells
  std::int64_t time = 0;  ///< of the run, in seconds since 1970; 0 if the file does not tell
  bool partial = false;
  bool is_unchecked = false;  ///< its headlines were stored before those heeded their rows' doubts
  std::vector<Reason> failures{};  ///< failed cases and crashed suites: the suite, and a phrase
  Names shortfalls{};              ///< the hardware that it has lost, as phrases
  Names laggards{};                ///< what is slow whatever the other nodes measured, as phrases
  std::map<std::string, Reading> headlines{};    ///< by key
  std::map<std::string, std::string> invalid{};  ///< the code that disowns each other headline
  Facts facts{};
  std::vector<std::string> earlier_files{};  ///< of the same host, the newest first
  /// The suites for which one of those still counts, and that file. All that runs on a GPU is
  /// "gpu".
  std::map<std::string, std::string> earlier_suites{};

  // Only a result of `mpi_bench --matrix` has these.
  std::map<std::string, HostLinks> linked_hosts{};
  Names slow_links{};

  bool has_fault() const { return !failures.empty() || !shortfalls.empty() || !laggards.empty(); }
  Names failure_phrases() const;
  /// A phrase for each part that has under half the speed of its like.
  Names parts_behind() const;
};

/// Of a file of `nodebench run` only the context and the last bytes are read; any other is read
/// whole, to derive its headlines. Throws UsageError, naming the file and the cause.
Node read_node(const std::filesystem::path& path, const Loader& loader);

/// Those that can be read. `refuse` gets each other file. Throws UsageError if there is none.
std::vector<Node> read_nodes(const std::vector<std::filesystem::path>& files, const Loader& loader,
                             const std::function<void(const UnreadableFile&)>& refuse);

/// The same node, after an unchecked one has been held against its rows.
Node checked(Node node, const Loader& loader);

/// `kinds`, and their like for each share of a node that any of the nodes measured.
std::vector<HeadlineKind> kinds_among(std::span<const Node> nodes,
                                      const std::vector<HeadlineKind>& kinds);

}  // namespace nodebench::fleet
