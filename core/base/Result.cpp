#include "base/Result.h"

#include <array>
#include <cerrno>
#include <system_error>

namespace glovebox {

namespace {

constexpr std::array<std::pair<ErrorKind, const char *>, 6> errorKindNames{{
    {ErrorKind::Failed, "failed"},
    {ErrorKind::BadInput, "bad_input"},
    {ErrorKind::NotFound, "not_found"},
    {ErrorKind::Refused, "refused"},
    {ErrorKind::Cancelled, "cancelled"},
    {ErrorKind::TimedOut, "timed_out"},
}};

} // namespace

QString errorKindName(ErrorKind kind)
{
    for (const auto &[known, name] : errorKindNames) {
        if (known == kind)
            return name;
    }
    return "failed";
}

ErrorKind errorKindFromName(const QString &name)
{
    for (const auto &[kind, known] : errorKindNames) {
        if (name == known)
            return kind;
    }
    return ErrorKind::Failed;
}

Failure within(const QString &context, const Error &error)
{
    return failure(error.kind, "%1: %2", context, error.message);
}

Failure systemFailure(const QString &what)
{
    return failure("%1: %2.", what, std::generic_category().message(errno));
}

} // namespace glovebox
