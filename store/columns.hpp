// The native side of the border with Python: rows of a struct to and from a dict of NumPy columns.
//
// A row type lists its columns in a member template:
//   template <class Visit> static void columns(Visit visit) { visit("bytes", &Row::bytes); }
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace tracewind {

// Enumerations cross the border as their numbers.
template <class Field, bool = std::is_enum_v<Field>>
struct Number {
  using Type = Field;
};
template <class Field>
struct Number<Field, true> {
  using Type = std::underlying_type_t<Field>;
};

// Adds a column to `columns`, and returns the function that copies a range of rows into it.
template <class Row, class Field, class Owner>
auto add_column(nanobind::dict& columns, const char* name, const std::vector<Row>& rows,
                Field Owner::* field) {
  using Value = typename Number<Field>::Type;
  auto* values = new Value[rows.size()];
  const nanobind::capsule owner(values, [](void* held) noexcept { delete[] static_cast<Value*>(held); });
  columns[name] =
      nanobind::ndarray<nanobind::numpy, Value, nanobind::ndim<1>>(values, {rows.size()}, owner).cast();
  return [values, source = rows.data(), field](size_t first, size_t end) {
    for (size_t row = first; row < end; ++row) values[row] = static_cast<Value>(source[row].*field);
  };
}

template <class Row, class Field>
void fill_field(std::vector<Row>& rows, Field Row::* field, nanobind::handle column) {
  using Value = typename Number<Field>::Type;
  const auto values = nanobind::cast<nanobind::ndarray<const Value, nanobind::ndim<1>>>(column);
  if (!rows.empty() && rows.size() != values.size()) throw std::invalid_argument("columns differ in length");
  rows.resize(values.size());
  for (size_t row = 0; row < rows.size(); ++row) rows[row].*field = static_cast<Field>(values(row));
}

template <class Row>
nanobind::dict to_columns(const std::vector<Row>& rows) {
  nanobind::dict columns;
  std::vector<std::function<void(size_t, size_t)>> copiers;
  Row::columns(
      [&](const char* name, auto field) { copiers.emplace_back(add_column(columns, name, rows, field)); });
  constexpr size_t kRowsInCache = 256;
  for (size_t first = 0; first < rows.size(); first += kRowsInCache) {
    for (const auto& copy : copiers) copy(first, std::min(first + kRowsInCache, rows.size()));
  }
  return columns;
}

template <class Row>
std::vector<Row> to_rows(nanobind::handle columns) {
  std::vector<Row> rows;
  Row::columns([&](const char* name, auto field) { fill_field(rows, field, columns[name]); });
  return rows;
}

}  // namespace tracewind
