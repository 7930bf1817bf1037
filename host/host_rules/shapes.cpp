#include "host_rules/shapes.hpp"

#include "host_rules/nested.hpp"
#include "host_rules/results.hpp"
#include "json/tokens.hpp"
#include "row/number/fitting.hpp"

namespace saltjoin {
namespace {

struct Shape {
  explicit Shape(const char* at)
      : head(load_unaligned<ShapeHead>(at)),
        name{at + sizeof head, head.name_bytes, 0},
        children(name.data + name.size) {}

  [[nodiscard]] const char* end() const { return children + head.children_bytes; }

  ShapeHead head;
  Cell name;
  const char* children;
};

class ShapeWriter {
 public:
  explicit ShapeWriter(TextPool& pool) : pool_(pool) {}

  // False if the token does not fit.
  bool write(Cell token, const Shape& shape) {
    if (is_null(token) || token.data[0] == 'n') {
      json += "null";
      return true;
    }
    if (shape.head.kind == ShapeHead::Kind::kLeaf) return write_leaf(token, shape.head);
    const bool is_list = shape.head.kind == ShapeHead::Kind::kList;
    if (token.data[0] != (is_list ? '[' : '{')) return false;
    json += token.data[0];
    const std::size_t start = json.size();
    const auto separate = [&] { json += json.size() == start ? "" : ","; };
    bool fits = true;
    if (shape.head.kind == ShapeHead::Kind::kStruct) {
      for (const char* at = shape.children; at != shape.end(); at = Shape(at).end()) {
        separate();
        json::append_string(json, text_of(Shape(at).name));
        json += ':';
        fits &= write(find_member(token, Shape(at).name, {Type::kUntyped}, pool_), Shape(at));
      }
    } else {
      const Shape first(shape.children);
      json::for_each_item(token, [&](Cell item) {
        separate();
        fits &= write(item, first);
      });
      json::for_each_member(token, [&](Cell key, Cell value) {
        separate();
        fits &= write_key(key, first.head) && write(value, Shape(first.end()));
      });
    }
    json += is_list ? ']' : '}';
    return fits;
  }

  std::string json;

 private:
  bool write_leaf(Cell token, const ShapeHead& head) {
    Value value = read_token(token, {head.type}, pool_);
    if (is_null(value)) return false;
    if (head.type == Type::kDecimal) {
      Fitted number = decimal_of(value);
      if (number.precision == Precision::kAsAsked)
        number = head.bits != 0 ? fit_integer(number.value, head.bits)
                                : fit_decimal(number.value, head.precision, head.scale);
      if (number.precision != Precision::kAsAsked) return false;
      value = number_result(number.value, pool_);
    }
    return append_token(json, value, head.type);
  }

  // A key is a string, whatever its type.
  bool write_key(Cell key, const ShapeHead& head) {
    const std::size_t start = json.size();
    if (!write_leaf(key, head)) return false;
    if (json[start] != '"') json.insert(start, 1, '"') += '"';
    json += ':';
    return true;
  }

  TextPool& pool_;
};

}  // namespace

Value in_shape(const Operands& operands, TextPool& pool) {
  ShapeWriter writer(pool);
  return writer.write(operands[0], Shape(operands[1].data)) ? text_result(writer.json, pool)
                                                            : faulty(FaultKind::kNotNested);
}

}  // namespace saltjoin
