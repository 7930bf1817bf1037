// A recursive descent parser for queries, in the dialect of Spark and Hive. Its methods lie in expression_parser.cpp,
// primary_parser.cpp, query_parser.cpp and from_parser.cpp.
#pragma once

#include <set>

#include "sql/parse/tokens.hpp"

namespace saltjoin::sql {

constexpr std::size_t kMostTables = 256;
// Of an expression's tree. A long sum is high without any nesting.
constexpr std::size_t kMostHeight = 1000;

class Parser {
 public:
  explicit Parser(Tokens& tokens) : tokens_(tokens) {}

  Query query();
  Names qualified_name(std::string_view what);
  // In parentheses, if any come next.
  Names column_list();
  std::shared_ptr<const ColumnType> type();
  // For a statement that begins with them: the queries of WITH, if it comes next; what follows FROM; and a SELECT that
  // reads that.
  std::vector<NamedQuery> with_clause();
  From leading_from();
  Query query_from(const From& source);

  std::set<std::string> column_names;  // All that the queries so far have used.

 private:
  // Counts one level of nesting while it lives.
  class Level {
   public:
    explicit Level(Parser& parser);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  Syntax expression();
  std::vector<Syntax> expressions();
  Syntax connected(std::string_view word);
  Syntax negated();
  Syntax predicate();
  Syntax test_of(Syntax value);
  Syntax in_of(Syntax value);
  Syntax like_of(Syntax value);
  Syntax binary(int level = 0);
  Syntax unary();
  Syntax with_suffixes(Syntax value);
  // Gives the node its text, from `first` on, and its height.
  Syntax finish(Syntax node, std::string_view first) const;
  template <typename... Operands>
  Syntax operation(std::string_view first, std::string word, Operands&&... operands) const {
    Syntax node{.kind = Syntax::Kind::kOperator, .word = std::move(word)};
    (node.operands.push_back(std::forward<Operands>(operands)), ...);
    return finish(std::move(node), first);
  }

  Syntax primary();
  Syntax parenthesized();
  Syntax literal();
  Syntax name_or_star();
  Syntax case_expression();
  Syntax cast();
  Syntax interval();
  Syntax call();
  void arguments(Syntax& call);
  void trim_arguments(Syntax& call);
  std::uint32_t type_size(std::uint32_t least, std::uint32_t most);
  WindowSpec window();
  FrameEnd frame_end();

  std::shared_ptr<const Query> subquery();
  Query set_operations(bool binds_tightly);
  Query query_primary();
  Query values();
  void query_clauses(Query& query);
  std::vector<SortItem> sort_items();
  Select select(const From* source = nullptr);
  std::optional<Name> alias();
  void group_by(Select& select);
  GroupingSets grouping_element(Select& select);
  std::vector<std::size_t> group_list(Select& select);
  void check_sets(std::size_t count) const;

  From from();
  std::optional<From> join_type();
  From table();
  From lateral_view(From input);

  Tokens& tokens_;
  std::size_t depth_ = 0;
  std::size_t from_items_ = 0;  // Of the current FROM.
};

}  // namespace saltjoin::sql
