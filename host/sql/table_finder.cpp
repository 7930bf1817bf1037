#include "sql/table_finder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "job/message.hpp"
#include "sql/parse/parser.hpp"

namespace saltjoin::sql {
namespace {

class TableFinder {
 public:
  TableFinder(TableCatalog& catalog, Statement& statement) : catalog_(catalog), statement_(statement) {}

  void visit(const Query& query) {
    const std::size_t outer = visible_.size();
    for (const NamedQuery& named : query.with) {
      const auto earlier = find_visible(loose_name(named.name.word));
      if (earlier && *earlier >= outer) refuse(named.name.text, "WITH gives this name twice");
      visible_.push_back(&named);
    }
    if (query.select != nullptr) visit(*query.select);
    for (const Query& input : query.inputs) visit(input);
    for (const Syntax& row : query.rows) visit(row);
    for (const SortItem& item : query.order) visit(item.value);
    visit(query.limit);
    visit(query.offset);
    // Each sees only those before it. One that nothing reads is not looked into.
    while (visible_.size() > outer) {
      const NamedQuery* named = visible_.back();
      visible_.pop_back();
      if (statement_.uses.contains(named)) visit(*named->query);
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view part, const std::string& cause) const {
    statement_.script->source().refuse(part, cause);
  }

  [[nodiscard]] std::optional<std::size_t> find_visible(const std::string& name) const {
    for (std::size_t at = visible_.size(); at-- != 0;) {
      if (loose_name(visible_[at]->name.word) == name) return at;
    }
    return std::nullopt;
  }

  void visit(const Syntax& syntax) {
    for_each_part(syntax, [this](const Syntax& part) { visit(part); });
    if (syntax.query != nullptr) visit(*syntax.query);
  }

  void visit(const std::optional<Syntax>& syntax) {
    if (syntax) visit(*syntax);
  }

  void visit(const Select& select) {
    if (select.from) visit(*select.from);
    for (const Select::Item& item : select.items) visit(item.value);
    for (const Syntax& group : select.groups) visit(group);
    for (const auto* clause : {&select.where, &select.having, &select.qualify}) visit(*clause);
    for (const auto& [name, window] : select.windows)
      for_each_part(window, [this](const Syntax& part) { visit(part); });
  }

  void visit(const From& from) {
    for (const From& input : from.inputs) visit(input);
    visit(from.on);
    if (from.query != nullptr) visit(*from.query);
    if (from.parts.empty()) return;
    if (++names_ > kMostTables) refuse(from.text, fmt::format("a query may read up to {} tables", kMostTables));
    const std::string name = from.kind == From::Kind::kTable ? catalog_.full_name(from.parts) : "";
    const std::optional<std::size_t> with =
        from.parts.size() == 1 && !name.empty() ? find_visible(loose_name(from.parts[0].word)) : std::nullopt;
    const TableCatalog::View* view = name.empty() ? nullptr : catalog_.view_of(from.parts);
    if (!with && view == nullptr) return add_table(from, name);
    const NamedQuery* query = with ? visible_[*with] : view->query.get();
    statement_.targets[&from].query = query;
    if (!with) add_view(from, view->query, view->database);
    ++statement_.uses[query];
  }

  void add_view(const From& from, const std::shared_ptr<const NamedQuery>& view, std::string database) {
    if (std::ranges::count(statement_.views, view) != 0) return;
    if (!open_views_.insert(view.get()).second)
      refuse(from.text, "this view reads itself, and recursion is not supported");
    std::vector<const NamedQuery*> outer = std::exchange(visible_, {});
    std::swap(catalog_.database, database);
    visit(*view->query);
    std::swap(catalog_.database, database);
    visible_ = std::move(outer);
    statement_.views.push_back(view);
  }

  void add_table(const From& from, const std::string& name) {
    const std::string path = catalog_.path_of(from);
    if (path.empty()) refuse(from.text, "this path is empty");
    std::error_code error;
    const bool is_stream = path == "-" || statement_.script->streams.contains(path) ||
                           std::filesystem::is_other(std::filesystem::status(path, error));
    std::vector<TableUse>& tables = statement_.tables;
    auto use = is_stream ? std::ranges::find(tables, path, &TableUse::path) : tables.end();
    if (use == tables.end()) use = tables.insert(use, {.path = path, .is_stream = is_stream});
    if (const TableCatalog::Declared* declared = name.empty() ? nullptr : catalog_.declared_as(from.parts)) {
      use->table = declared->table;
      use->hides_files = declared->remaking.has_value();
    }
    statement_.targets[&from].input = static_cast<std::uint32_t>(use - tables.begin());
    const std::string& last = from.parts.back().word;
    if (name.find('.') != std::string::npos) use->names.push_back(name);
    use->names.push_back(loose_name(last == path && use->table == nullptr ? table_name_of(path) : last));
    if (from.alias) use->names.push_back(loose_name(from.alias->word));
  }

  TableCatalog& catalog_;
  Statement& statement_;
  std::vector<const NamedQuery*> visible_;  // Those of WITH.
  std::set<const NamedQuery*> open_views_;
  std::size_t names_ = 0;
};

}  // namespace

void find_tables(TableCatalog& catalog, Statement& statement) {
  TableFinder finder(catalog, statement);
  if (!statement.insertion) return finder.visit(*statement.query);
  for (const InsertClause& clause : statement.insertion->clauses) finder.visit(*clause.query);
}

}  // namespace saltjoin::sql
