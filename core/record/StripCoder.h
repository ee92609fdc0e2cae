#pragma once

#include "base/Result.h"

#include <QImage>

#include <memory>
#include <optional>

namespace glovebox {

/// Codes a screen as strips of 16 pixels, each of them copied from somewhere or else predicted pixel by pixel. It
/// learns from every screen, so a reader must be given the same ones as the writer was, in order. Images are
/// Format_RGB32.
class StripCoder {
public:
    StripCoder();
    ~StripCoder();
    StripCoder(const StripCoder &other);
    StripCoder &operator=(const StripCoder &other);

    /// `before` has the same size, or is null for a key frame. Empty if the work passes `maxWork`, after which only
    /// reset() may follow.
    std::optional<QByteArray> encode(const QImage &before, const QImage &screen, qint64 maxWork);
    /// Turns `screen` into the next one. Of a key frame's, only the size counts. After an error, only reset() may
    /// follow.
    Result<> decode(QByteArrayView untrusted, bool isKey, QImage &screen, qint64 maxWork);

    /// Since the last reset, in the time that a predicted pixel takes. It is the same in both directions.
    qint64 work() const;
    void reset();

private:
    struct Model;
    /// Made at first use.
    std::unique_ptr<Model> m_model;
};

} // namespace glovebox
