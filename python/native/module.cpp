// saltjoin._native, which ../saltjoin/_native.pyi describes. Texts cross as bytes, since paths and data need not be
// UTF-8.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "background_job.hpp"
#include "job/message.hpp"
#include "result_capsule.hpp"
#include "tools/input_options.hpp"

namespace saltjoin::python {
namespace {

namespace nb = nanobind;
using std::chrono::milliseconds;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

nb::bytes bytes_of(std::string_view text) { return nb::bytes(text.data(), text.size()); }

std::optional<nb::bytes> optional_bytes(const std::optional<std::string>& text) {
  return text ? std::optional(bytes_of(*text)) : std::nullopt;
}

nb::list bytes_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(bytes_of(text));
  return list;
}

// Python owns only this handle, so the job's thread can drop the stream without the GIL.
struct ArrowInput {
  ArrowInput(const nb::capsule& capsule, const std::string& name) {
    auto& given = *static_cast<ArrowArrayStream*>(capsule.data(kStreamCapsule));
    const nb::gil_scoped_release unlocked;
    stream = arrow_module(name, FileFormat::kArrow).open(given, name);
  }

  std::shared_ptr<InputStream> stream;
};

void raise_as_our_error(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const nb::object kinds = nb::module_::import_("saltjoin._errors").attr("ERRORS_BY_STATUS");
    PyErr_SetString(nb::object(kinds[nb::int_(static_cast<int>(error.status()))]).ptr(), error.what());
  }
}

std::shared_ptr<BackgroundJob> start(std::string command,
                                     const std::vector<std::pair<std::string, nb::bytes>>& arguments,
                                     const std::map<std::size_t, const ArrowInput*>& inputs) {
  Call call{.command = std::move(command)};
  for (const auto& [number, input] : inputs) call.streams.inputs[number] = input->stream;
  for (const auto& [option, value] : arguments) call.arguments.add(option, {value.c_str(), value.size()});
  return BackgroundJob::start(std::move(call));
}

void bind_skew(nb::module_& module) {
  nb::class_<KeyRows>(module, "KeyRows")
      .def_prop_ro("key", [](const KeyRows& rows) { return bytes_list(rows.key); })
      .def_ro("left", &KeyRows::left)
      .def_ro("right", &KeyRows::right)
      .def_ro("weight", &KeyRows::weight);
  nb::class_<SkewInput>(module, "SkewInput")
      .def_prop_ro("path", [](const SkewInput& input) { return bytes_of(input.path); })
      .def_ro("rows", &SkewInput::rows)
      .def_ro("distinct_keys", &SkewInput::distinct_keys)
      .def_ro("null_keys", &SkewInput::null_keys);
  nb::class_<Skew>(module, "Skew")
      .def_ro("inputs", &Skew::inputs)
      .def_ro("top", &Skew::top)
      .def_ro("total_weight", &Skew::total_weight)
      .def_ro("salted_keys", &Skew::salted_keys)
      .def_ro("strategy", &Skew::strategy);
}

void bind_outcome(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def_prop_ro("status", [](const Outcome& it) { return it.failure ? static_cast<int>(it.failure->status()) : 0; })
      .def_prop_ro("error", [](const Outcome& it) { return bytes_of(it.failure ? it.failure->what() : ""); })
      .def_prop_ro("text", [](const Outcome& it) { return optional_bytes(it.text); })
      .def_prop_ro("messages", [](const Outcome& it) { return bytes_of(it.messages); })
      .def_ro("report", &Outcome::report)
      .def_ro("skew", &Outcome::skew);
}

// Its texts are printable, and so UTF-8, but for the names.
void bind_excerpt(nb::module_& module) {
  nb::class_<NamedColumn>(module, "Column")
      .def_prop_ro("name", [](const NamedColumn& it) { return bytes_of(it.name); })
      .def_prop_ro("label", [](const NamedColumn& it) { return printable(it.name); })
      .def_prop_ro("type", [](const NamedColumn& it) { return printable(type_label(it.type)); })
      .def_prop_ro("aligns_right", [](const NamedColumn& it) { return is_aligned_right(it.type); });
  nb::class_<Excerpt>(module, "Excerpt")
      .def_ro("columns", &Excerpt::columns)
      .def_prop_ro("rows",
                   [](const Excerpt& it) {
                     std::vector<Excerpt::Row> rows = it.first_rows;
                     for (Excerpt::Row& row : rows) {
                       for (std::optional<std::string>& value : row) {
                         if (value) value = printable(*value);
                       }
                     }
                     return rows;
                   })
      .def("count_line", &count_line)
      .def("draw", [](const Excerpt& it, std::size_t width) { return draw_table(it, {width}); });
}

void bind_job(nb::module_& module) {
  nb::enum_<Phase>(module, "Phase")
      .value("RUNNING", Phase::kRunning)
      .value("HAS_ROWS", Phase::kHasRows)
      .value("COMPLETE", Phase::kComplete)
      .value("ENDED", Phase::kEnded);
  nb::enum_<Until>(module, "Until").value("ROWS", Until::kRows).value("END", Until::kEnd);
  nb::class_<ArrowInput>(module, "ArrowInput")
      .def(nb::init<const nb::capsule&, const std::string&>())
      .def(
          "hold_next_batch", [](ArrowInput& input) { return input.stream->hold_next_batch(); }, WithoutGil());
  nb::class_<BackgroundJob>(module, "Job")
      .def(
          "wait", [](BackgroundJob& job, Until until, int patience) { return job.wait(until, milliseconds(patience)); },
          WithoutGil())
      .def(
          "wait_for_end", [](BackgroundJob& job, int patience) { return job.wait_for_end(milliseconds(patience)); },
          WithoutGil())
      .def("take_warnings", [](BackgroundJob& job) { return bytes_list(job.take_warnings()); })
      .def("allow_publishing", &BackgroundJob::allow_publishing)
      .def("request_stop", &BackgroundJob::request_stop, WithoutGil())
      .def("preview", &BackgroundJob::preview, WithoutGil())
      .def("capsule", &result_capsule)
      .def_prop_ro("has_stream", &BackgroundJob::has_begun)
      .def_prop_ro("outcome", &BackgroundJob::outcome);
  module.def("start", &start);
  module.def("list_argument", &list_argument);
}

}  // namespace
}  // namespace saltjoin::python

NB_MODULE(_native, module) {
  // A result that is still alive when the interpreter ends is no leak worth telling of.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(saltjoin::python::raise_as_our_error);
  module.def("version_line", &saltjoin::version_line);
  saltjoin::python::bind_skew(module);
  saltjoin::python::bind_outcome(module);
  saltjoin::python::bind_excerpt(module);
  saltjoin::python::bind_job(module);
}
