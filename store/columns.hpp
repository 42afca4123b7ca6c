// The native side of the border with Python: rows of a struct to and from a dict of NumPy columns.
//
// A row type lists its columns in a member template:
//   template <class Visit> static void columns(Visit visit) { visit("bytes", &Row::bytes); }
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <memory>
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

template <class Row, class Field, class Owner>
nanobind::object column_of(const std::vector<Row>& rows, Field Owner::* field) {
  using Value = typename Number<Field>::Type;
  auto values = std::make_unique<std::vector<Value>>(rows.size());
  for (size_t row = 0; row < rows.size(); ++row) (*values)[row] = static_cast<Value>(rows[row].*field);
  Value* first = values->data();
  const nanobind::capsule owner(values.release(),
                                [](void* held) noexcept { delete static_cast<std::vector<Value>*>(held); });
  return nanobind::ndarray<nanobind::numpy, Value, nanobind::ndim<1>>(first, {rows.size()}, owner).cast();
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
  Row::columns([&](const char* name, auto field) { columns[name] = column_of(rows, field); });
  return columns;
}

template <class Row>
std::vector<Row> to_rows(nanobind::handle columns) {
  std::vector<Row> rows;
  Row::columns([&](const char* name, auto field) { fill_field(rows, field, columns[name]); });
  return rows;
}

}  // namespace tracewind
