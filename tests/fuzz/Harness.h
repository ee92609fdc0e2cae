#pragma once

#include "base/Result.h"

#include <QByteArrayList>

#include <stdexcept>
#include <vector>

namespace glovebox::fuzz {

/// Feeds one family of parsers, and checks what must hold for any input.
struct Harness {
    QByteArray name;
    /// Throws BrokenProperty.
    void (*check)(const QByteArray &input);
    QByteArrayList seeds;
    /// Worth inserting, besides the words of the seeds.
    QByteArrayList words;
};

Harness dialectHarness();
Harness fieldsHarness();
Harness helperHarness();
Harness http2Harness();
Harness httpHarness();
Harness importHarness();
Harness intentHarness();
Harness packetHarness();
Harness policyHarness();
Harness rfbHarness();
Harness tlsHarness();
std::vector<Harness> allHarnesses();

struct BrokenProperty : std::runtime_error {
    BrokenProperty(const QString &what, const char *file, int line);
};

/// Cut at places that depend only on the bytes, so that a finding repeats.
QByteArrayList inPieces(const QByteArray &bytes);

/// Whether a terminal or a label can show it as it is.
bool isShowable(const QString &text);

/// Passes a result on. An error must say something, and be safe to show.
template <typename T>
Result<T> explained(Result<T> result)
{
    if (!result && (result.error().message.isEmpty() || !isShowable(result.error().message)))
        throw BrokenProperty("the error is unfit to show: " + visibleText(result.error().message), __FILE__, __LINE__);
    return result;
}

/// A file of this checkout.
QByteArray sourceFile(const QString &path);

} // namespace glovebox::fuzz

#define REQUIRE(...)                                                                                                   \
    do {                                                                                                               \
        if (const bool isMet = static_cast<bool>(__VA_ARGS__); !isMet)                                                 \
            throw ::glovebox::fuzz::BrokenProperty(#__VA_ARGS__, __FILE__, __LINE__);                                  \
    } while (false)

#define REQUIRE_OK(result)                                                                                             \
    do {                                                                                                               \
        if (const auto &required = (result); !required)                                                                \
            throw ::glovebox::fuzz::BrokenProperty(required.error().message, __FILE__, __LINE__);                      \
    } while (false)
