#include "fuzz/Harness.h"

#include "base/Files.h"
#include "base/Units.h"

#include <array>
#include <random>

namespace glovebox::fuzz {

std::vector<Harness> allHarnesses()
{
    return {dialectHarness(), fieldsHarness(), helperHarness(), httpHarness(), http2Harness(), importHarness(),
            intentHarness(),  packetHarness(), policyHarness(), rfbHarness(),  tlsHarness()};
}

BrokenProperty::BrokenProperty(const QString &what, const char *file, int line)
    : std::runtime_error(formatted("%1:%2: %3", file, line, what).toStdString())
{
}

QByteArrayList inPieces(const QByteArray &bytes)
{
    constexpr std::array maxPiecesLength{1U, 4U, 24U, 300U};
    std::mt19937 random(qChecksum(bytes));
    const unsigned longest = maxPiecesLength.at(random() % maxPiecesLength.size());
    QByteArrayList pieces;
    for (qsizetype at = 0; at < bytes.size(); at += pieces.last().size())
        pieces += bytes.mid(at, 1 + static_cast<qsizetype>(random() % longest));
    return pieces;
}

bool isShowable(const QString &text)
{
    return visibleText(text, LineBreaks::Keep) == text;
}

QByteArray sourceFile(const QString &path)
{
    return readFile(GLOVEBOX_SOURCE_DIR "/" + path, MiB).value();
}

} // namespace glovebox::fuzz
