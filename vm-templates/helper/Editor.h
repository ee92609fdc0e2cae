#pragma once

#include "Request.h"
#include "TextEdit.h"

#include <deque>
#include <mutex>

namespace glovebox::helper {

/// Anthropic's text editor tool, with the desktop user's rights.
class Editor {
public:
    Reply handle(const Request &request);

private:
    struct Version {
        std::string path;
        std::optional<std::string> content; ///< None before the file was created.
    };

    std::string create(const std::string &path, const std::string &content);
    std::string apply(const std::string &path, std::string before, const EditedText &edited);
    std::string undo(const std::string &path);
    void remember(const std::string &path, std::optional<std::string> content);

    std::mutex m_mutex;
    std::deque<Version> m_history; ///< The newest first.
};

} // namespace glovebox::helper
