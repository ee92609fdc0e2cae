#pragma once

#include "models/Model.h"
#include "runner/SandboxClient.h"

namespace glovebox {

/// What a model answered. "Items" are the messages, items or contents of its API.
struct Reply {
    enum class Kind { Acts, Answers, Asks, GivesUp, Unreadable };

    Kind kind = Kind::Answers;
    /// What it says to the person.
    QString words;
    /// For the model, if it is unreadable.
    QString problem;
    /// How it stands in the conversation.
    QJsonArray items;
    /// They run even if it then ends its turn.
    QJsonArray calls;
    /// A name for each action, without what it types.
    QStringList deeds;
    TokenCounts tokens;

    void addWords(const QString &more) { words = (words + "\n\n" + more.trimmed()).trimmed(); }
    /// A call that was cut short may mean something else than the whole.
    void cutOff()
    {
        *this = {
            Kind::Unreadable, words, "Your reply was too long, and was cut off. Do less at once.", {}, {}, {}, tokens};
    }
};

/// One API's way to hold a conversation about a desktop.
class Protocol {
public:
    struct Setting {
        Model model;
        SandboxOffer offer;
        /// It outlives the protocol.
        SandboxClient *sandbox = nullptr;
    };

    explicit Protocol(Setting setting) : m_setting(std::move(setting)) {}
    virtual ~Protocol() = default;
    Protocol(const Protocol &) = delete;
    Protocol &operator=(const Protocol &) = delete;

    virtual WebRequest request(const QJsonArray &items) const = 0;
    virtual Result<Reply> read(const QJsonObject &untrusted) = 0;
    /// `png` is in Base64, or empty.
    virtual QJsonObject userItem(const QString &text, const QString &png) const = 0;
    /// The screen, as it goes with a person's words; empty if this API takes none there.
    virtual Task<Result<QString>> look(CancelToken cancel) const
    {
        return m_setting.sandbox->screenshot(std::move(cancel));
    }
    /// The result's `replies` are items.
    virtual Task<Result<SandboxClient::Acted>> perform(QJsonArray calls, CancelToken cancel) const = 0;

    /// The items of one step.
    virtual QJsonArray withoutPictures(const QJsonArray &items) const = 0;
    /// The same, once something before or among them has changed.
    virtual QJsonArray afterRewrite(const QJsonArray &items) const { return items; }

protected:
    const Model &model() const { return m_setting.model; }
    const SandboxOffer &offer() const { return m_setting.offer; }
    SandboxClient &sandbox() const { return *m_setting.sandbox; }
    QUrl urlOf(const QString &path) const { return {model().baseUrl.toString() + path}; }

private:
    Setting m_setting;
};

std::unique_ptr<Protocol> anthropicProtocol(Protocol::Setting setting);
std::unique_ptr<Protocol> openAiProtocol(Protocol::Setting setting);
std::unique_ptr<Protocol> geminiProtocol(Protocol::Setting setting);
Result<std::unique_ptr<Protocol>> chatProtocol(Protocol::Setting setting);
Result<std::unique_ptr<Protocol>> protocolFor(Protocol::Setting setting);

// For the protocols.

inline constexpr auto droppedPictureNote = "[An old screenshot was dropped.]";

/// What every model is told first.
QString preamble();
/// A count from a server, which may say anything.
qint64 tokenCount(const QJsonValue &untrusted);
/// Each object of the list as `change` leaves it. One that it empties is left out.
QJsonArray changeEach(const QJsonArray &objects, const std::function<void(QJsonObject &)> &change);

} // namespace glovebox
