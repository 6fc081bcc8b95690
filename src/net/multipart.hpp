// Reads a multipart/form-data body as it arrives, holding only what may be part of a boundary.
#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

namespace sublet::net {

class FormReader {
 public:
  struct Piece {
    int part = 0;  // Counts from 1. A part's pieces follow one another, and it has at least one.
    std::string name;
    std::string file_name;
    std::string bytes;
  };

  static Result<FormReader> for_type(std::string_view content_type);

  Result<std::vector<Piece>> read(std::string_view bytes);
  bool is_done() const { return place_ == Place::after_last; }

 private:
  enum class Place { in_content, after_boundary, after_last };

  explicit FormReader(std::string delimiter) : delimiter_(std::move(delimiter)) {}
  Result<bool> read_part_head();

  std::string delimiter_;
  std::string held_ = "\r\n";  // The first boundary has no line end before it.
  Place place_ = Place::in_content;
  Piece current_;
};

}  // namespace sublet::net
