// saltjoin._native, which ../saltjoin/_native.pyi describes. Texts cross as bytes, since paths and data need not be
// UTF-8.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "background_job.hpp"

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

std::shared_ptr<BackgroundJob> start(std::string command,
                                     const std::vector<std::pair<std::string, nb::bytes>>& arguments) {
  Call call{.command = std::move(command)};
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

void bind_job(nb::module_& module) {
  nb::enum_<Phase>(module, "Phase")
      .value("RUNNING", Phase::kRunning)
      .value("COMPLETE", Phase::kComplete)
      .value("ENDED", Phase::kEnded);
  nb::class_<BackgroundJob>(module, "Job")
      .def(
          "wait", [](BackgroundJob& job, int patience) { return job.wait(milliseconds(patience)); }, WithoutGil())
      .def(
          "wait_for_end", [](BackgroundJob& job, int patience) { return job.wait_for_end(milliseconds(patience)); },
          WithoutGil())
      .def("take_warnings", [](BackgroundJob& job) { return bytes_list(job.take_warnings()); })
      .def("allow_publishing", &BackgroundJob::allow_publishing)
      .def("request_stop", &BackgroundJob::request_stop, WithoutGil())
      .def_prop_ro("is_stopping", &BackgroundJob::is_stopping)
      .def_prop_ro("outcome", &BackgroundJob::outcome);
  module.def("start", &start);
}

}  // namespace
}  // namespace saltjoin::python

NB_MODULE(_native, module) {
  // A result that is still alive when the interpreter ends is no leak worth telling of.
  nanobind::set_leak_warnings(false);
  module.def("version_line", &saltjoin::version_line);
  saltjoin::python::bind_skew(module);
  saltjoin::python::bind_outcome(module);
  saltjoin::python::bind_job(module);
}
