#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nodebench::report {

/// Markup. Text becomes it only through the functions below, which escape it.
struct Html {
  std::string markup{};

  bool empty() const { return markup.empty(); }
  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }
};

Html text(std::string_view text);

struct Attribute {
  const char* name;
  std::string value;  ///< if empty, the attribute is left out
};

Html element(std::string_view tag, const Html& content,
             const std::vector<Attribute>& attributes = {});

/// Folded away under `summary`. Empty if `content` is.
Html details(std::string_view summary, const Html& content);

struct Cell {
  std::string text{};
  std::string style{};  ///< classes of page.css
  std::string small{};  ///< follows the text in small print
  std::string tooltip{};
};
using Cells = std::vector<Cell>;

/// The first cell of each row heads it. Empty if there are no rows.
Html table(const Cells& head, const std::vector<Cells>& rows);

}  // namespace nodebench::report
