#pragma once

#include "System.h"

#include <nlohmann/json.hpp>

#include <optional>

namespace glovebox::helper {

using Json = nlohmann::json;

struct Reply {
    Json result = Json::object();
    std::string blob;
};

/// One call from the host, served on a thread of its own.
class Request {
public:
    Request(Json parameters, std::string blob);

    const std::string &blob() const { return m_blob; }

    /// Empty if absent or null. A value of another type is bad input.
    template <typename T>
    std::optional<T> optional(const char *name) const
    {
        const auto found = m_parameters.find(name);
        if (found == m_parameters.end() || found->is_null())
            return {};
        try {
            return found->get<T>();
        } catch (const Json::exception &) {
            throw badInput(std::string("`") + name + "` has the wrong type.");
        }
    }

    template <typename T>
    T required(const char *name) const
    {
        if (auto value = optional<T>(name))
            return std::move(*value);
        throw badInput(std::string("`") + name + "` is required.");
    }

    bool flag(const char *name) const { return optional<bool>(name).value_or(false); }
    /// From "timeoutMs".
    Milliseconds timeout(Milliseconds fallback) const;

    void cancel() const;
    /// Becomes readable on cancellation, for poll().
    int cancellation() const { return m_cancellation.get(); }
    /// Throws if the request is, or gets, cancelled.
    void pause(Milliseconds duration) const;

private:
    Json m_parameters;
    std::string m_blob;
    Fd m_cancellation;
};

/// Whether `fd` became readable in time.
bool waitReadable(int fd, Milliseconds timeout);

} // namespace glovebox::helper
