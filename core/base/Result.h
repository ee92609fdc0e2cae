#pragma once

#include "base/Text.h"

#include <QString>

#include <tl/expected.hpp>

#include <utility>

namespace glovebox {

enum class ErrorKind { Failed, BadInput, NotFound, Refused, Cancelled, TimedOut };

/// `message` is one or more whole sentences that name the cause and, where there is one, the remedy.
struct Error {
    ErrorKind kind = ErrorKind::Failed;
    QString message;
};

template <typename T = void>
using Result = tl::expected<T, Error>;
using Failure = tl::unexpected<Error>;

QString errorKindName(ErrorKind kind);
ErrorKind errorKindFromName(const QString &name);

template <typename... Args>
Failure failure(ErrorKind kind, const QString &pattern, const Args &...args)
{
    return Failure(Error{kind, formatted(pattern, args...)});
}

template <typename... Args>
Failure failure(const QString &pattern, const Args &...args)
{
    return failure(ErrorKind::Failed, pattern, args...);
}

template <typename... Args>
Failure badInput(const QString &pattern, const Args &...args)
{
    return failure(ErrorKind::BadInput, pattern, args...);
}

/// The same error, behind "context: ".
Failure within(const QString &context, const Error &error);

/// "`what`: " and the description of errno.
Failure systemFailure(const QString &what);

} // namespace glovebox

// Early returns for Result. GB_TRY(step()) checks; GB_LET(const auto value, step()) also declares the value.
// The GB_CO_ forms are for coroutines.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and declarations.
#define GB_JOIN_EXPANDED(a, b) a##b
#define GB_JOIN(a, b) GB_JOIN_EXPANDED(a, b)
#define GB_TRY_WITH(leave, ...)                                                                                        \
    do {                                                                                                               \
        if (auto gbStep = (__VA_ARGS__); !gbStep)                                                                      \
            leave ::glovebox::Failure(std::move(gbStep.error()));                                                      \
    } while (false)
#define GB_LET_WITH(leave, step, declaration, ...)                                                                     \
    auto step = (__VA_ARGS__);                                                                                         \
    if (!step)                                                                                                         \
        leave ::glovebox::Failure(std::move(step.error()));                                                            \
    declaration = std::move(*step)
#define GB_TRY(...) GB_TRY_WITH(return, __VA_ARGS__)
#define GB_CO_TRY(...) GB_TRY_WITH(co_return, __VA_ARGS__)
#define GB_LET(declaration, ...) GB_LET_WITH(return, GB_JOIN(gbStep, __COUNTER__), declaration, __VA_ARGS__)
#define GB_CO_LET(declaration, ...) GB_LET_WITH(co_return, GB_JOIN(gbStep, __COUNTER__), declaration, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
