// How the program ends when it is told to.
#pragma once

namespace saltjoin {

// From now on SIGHUP, SIGINT, SIGTERM and SIGPIPE first remove all unpublished output, then end the process as they
// would have. A file size limit makes a write fail instead of ending the process.
void handle_signals();

}  // namespace saltjoin
