#pragma once

#include <string>

namespace jail {

/// Starts swtpm, which parses what the guest sends, as a confined child that ends with this process. Returns the
/// descriptor of its control channel, which survives an exec.
int startTpm(const std::string &program, const std::string &stateFile);

} // namespace jail
