#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QTest>

namespace glovebox::test {

/// Runs the event loop until the task ends. A task that hangs ends the test program.
template <typename T>
T finish(Task<T> task, Milliseconds timeout = 60s)
{
    if (!QTest::qWaitFor([&] { return task.await_ready(); }, static_cast<int>(timeout.count())))
        qFatal("A task did not finish in time.");
    return task.await_resume();
}

template <typename T>
QString errorOf(const Result<T> &result)
{
    return result ? QString("(no error)") : result.error().message;
}

} // namespace glovebox::test

#define VERIFY_OK(...)                                                                                                 \
    do {                                                                                                               \
        const auto &checkedResult = (__VA_ARGS__);                                                                     \
        QVERIFY2(checkedResult.has_value(), qPrintable(::glovebox::test::errorOf(checkedResult)));                     \
    } while (false)

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const auto checkedText = QString(text);                                                                        \
        QVERIFY2(checkedText.contains(part), qPrintable(checkedText.left(2000)));                                      \
    } while (false)

/// The result is an error, and its message holds `part`.
#define VERIFY_FAILS(result, part) VERIFY_CONTAINS(::glovebox::test::errorOf(result), part)
