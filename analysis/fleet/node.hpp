#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/compare/setup.hpp"

namespace nodebench::fleet {

struct Reading {
  double value = 0;  ///< above zero, in the headline's unit
  CaseName source;
  std::string share{};  ///< as in HeadlineKind
};

/// What is kept of one result file. All of its text is untrusted.
struct Node {
  std::string file;
  std::string host{};  ///< as Slurm names it, if the file tells
  bool partial = false;
  bool is_unchecked = false;  ///< its headlines were stored before those heeded their rows' doubts
  std::vector<std::string> failures{};           ///< failed cases and crashed suites, as phrases
  std::map<std::string, Reading> headlines{};    ///< by key
  std::map<std::string, std::string> invalid{};  ///< the code that disowns each other headline
  Facts facts{};
};

/// Of a file of `nodebench run` only the context and the last bytes are read; any other is read
/// whole, to derive its headlines. Throws UsageError, naming the file and the cause.
Node read_node(const std::filesystem::path& path, const Loader& loader);

/// The same node, after an unchecked one has been held against its rows.
Node checked(Node node, const Loader& loader);

/// The files themselves, and the `*.json` in each folder; each once, and in order. Throws
/// UsageError for a path that does not exist and a folder without such files.
std::vector<std::filesystem::path> list_files(const std::vector<std::string>& arguments);

/// `kinds`, and their like for each share of a node that any of the nodes measured.
std::vector<HeadlineKind> kinds_among(std::span<const Node> nodes,
                                      const std::vector<HeadlineKind>& kinds);

}  // namespace nodebench::fleet
