#pragma once

#include "base/Units.h"
#include "gateway/origins/TextMemory.h"
#include "http/HttpHead.h"
#include "http/Inflater.h"

#include <functional>
#include <memory>

namespace glovebox {

/// Takes the text out of a page, a JSON document or a plain file, as it streams by.
class ReplyText {
public:
    /// Marks take many times the room of their text, so no piece is longer.
    static constexpr qsizetype slice = 128 * KiB;

    explicit ReplyText(const HttpHead &reply);

    /// False for a reply that holds no text, and after its first few megabytes.
    bool wantsMore() const { return m_room > 0; }
    /// Each piece repeats the end of the one before, so that nothing is cut in two.
    void read(const QByteArray &untrusted, const std::function<void(const ReadText &)> &take);

private:
    enum class Format { Tags, Json, Plain };

    ReadText readSlice(const QByteArray &bytes);
    void splitAtTags(const QByteArray &bytes);
    void readTag(const QByteArray &tag);
    QString takeText(QByteArray &bytes) const;

    Format m_format = Format::Plain;
    /// Its first bytes have yet to show whether it is text.
    bool m_hasNoType = false;
    bool m_isLatin1 = false;
    qsizetype m_room = 0;
    std::unique_ptr<Inflater> m_inflater;
    /// The start of a tag.
    QByteArray m_pending;
    /// What ends the script or style that is being read.
    QByteArray m_closer;
    QByteArray m_shown;
    QByteArray m_markup;
};

} // namespace glovebox
