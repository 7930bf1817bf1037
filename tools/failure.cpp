#include "failure.hpp"

#include <new>

#include "job/message.hpp"

namespace saltjoin {

Error current_failure() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Status::kFailed, "out of memory; with a lower --memory the job keeps more on disk"};
  } catch (const std::exception& error) {
    return {Status::kFailed, printable(error.what())};
  }
}

void say_failure(const Error& failure, std::ostream& messages) {
  messages << "saltjoin: " + std::string(failure.what()) + "\n";
}

}  // namespace saltjoin
