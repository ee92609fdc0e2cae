#pragma once

#include "base/Result.h"
#include "record/SecretText.h"

#include <QImage>
#include <QSet>

namespace glovebox {

class TextReader;

/// Finds where on a screen a secret shows. Reading alone would miss some, so it also goes by what changed while the
/// secret was typed, and by pixels that were the secret elsewhere.
class SecretSpotter {
public:
    static Result<SecretSpotter> create(std::vector<SecretText> secrets);

    /// For a session's screens in order. `whileTyping`: a secret's keys arrived since the last one.
    QList<QRect> follow(const QImage &screen, bool whileTyping);
    /// By reading alone.
    QList<QRect> read(const QImage &image);
    /// The places that look like one where a secret was read, in any image so far.
    QList<QRect> recognise(const QImage &image) const;

    /// Fails if Tesseract has, so that something may have been missed.
    Result<> status() const;
    /// The texts that were read somewhere.
    const QSet<QString> &found() const { return m_found; }

private:
    /// A place, and what it showed.
    struct Patch {
        QRect rect;
        QImage pixels;
    };

    static QList<QRect> placesLike(const Patch &patch, const QImage &image);

    std::shared_ptr<TextReader> m_reader;
    std::vector<SecretText> m_secrets;
    QSet<QString> m_found;
    QImage m_screen;
    QList<QRect> m_read;
    /// What was typed, for as long as it stays in sight.
    QList<Patch> m_typed;
    QList<Patch> m_known;
};

} // namespace glovebox
