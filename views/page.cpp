#include "views/page.hpp"

#include <fmt/format.h>

#include "common/text.hpp"

namespace nodebench {
namespace {

std::string markdown(std::string_view text) {
  constexpr std::string_view markup = "\\`*_[]<>|&~#$";
  std::string escaped;
  for (const char c : printable(text)) {
    if (markup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

/// In lines of 100 columns, of which all but the first start with `indent`.
std::string wrapped(std::string_view text, const std::string& indent) {
  std::string done;
  std::string line;
  for (const std::string& word : split(printable(text), " ")) {
    if (line.empty()) {
      line = word;
    } else if (line.size() + 1 + word.size() > 100) {
      done += line + '\n';
      line = indent + word;
    } else {
      line += ' ' + word;
    }
  }
  return done + line + '\n';
}

}  // namespace

void Page::add_block(const std::string& block) { text_ += (text_.empty() ? "" : "\n") + block; }

void Page::add_table(Cells rows, std::string_view alignment) {
  // Every row is padded to the widest, so one endless name would cost its length in each.
  constexpr std::size_t widest = 200;
  for (auto& row : rows) {
    for (std::string& cell : row) {
      if (style_ == Style::markdown) {
        cell = markdown(cell);
      } else if (cell.size() > widest) {
        cell = fmt::format("{:.{}}...", cell, widest);
      }
    }
  }
  if (style_ == Style::terminal) {
    add_block(format_columns(rows, alignment));
    return;
  }
  auto& rule = *rows.emplace(rows.begin() + 1);
  for (const char side : alignment) rule.emplace_back(side == 'l' ? "---" : "---:");
  std::string table;
  for (auto& row : rows) {
    row.resize(alignment.size());
    table += fmt::format("| {} |\n", fmt::join(row, " | "));
  }
  add_block(table);
}

void Page::add_paragraph(std::string_view text) {
  add_block(style_ == Style::markdown ? markdown(text) + '\n' : wrapped(text, "  "));
}

void Page::add_list(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) {
    list += style_ == Style::markdown ? "- " + markdown(item) + '\n' : wrapped(item, "    ");
  }
  if (!list.empty()) add_block(list);
}

}  // namespace nodebench
