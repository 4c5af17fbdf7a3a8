#include "views/page.hpp"

#include <fmt/format.h>

#include "common/text.hpp"

namespace nodebench {
namespace {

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

void Page::add_table(Table table) {
  // On a terminal every row is padded to the widest, so one endless name would cost its length in
  // each.
  constexpr std::size_t widest = 200;
  for (Cells& row : table.rows) {
    for (Cell& cell : row) {
      if (style_ == Style::terminal && cell.text.size() > widest)
        cell.text = fmt::format("{:.{}}...", cell.text, widest);
    }
  }
  add_block(style_ == Style::terminal ? format_table(table) : format_markdown(table));
}

void Page::add_paragraph(std::string_view text) {
  add_block(style_ == Style::markdown ? markdown_text(text) + '\n' : wrapped(text, "  "));
}

void Page::add_list(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) {
    list += style_ == Style::markdown ? "- " + markdown_text(item) + '\n' : wrapped(item, "    ");
  }
  if (!list.empty()) add_block(list);
}

}  // namespace nodebench
