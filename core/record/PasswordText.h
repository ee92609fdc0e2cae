#pragma once

#include "record/SecretText.h"

namespace glovebox {

/// What stands for a password wherever one was.
inline constexpr QLatin1StringView passwordMark("[password]");

/// A password, in the forms that it takes in a session.
class PasswordText {
public:
    using Places = std::vector<SecretText::Place>;

    explicit PasswordText(const QString &password);

    const QString &text() const { return m_text; }
    /// A word or a number, such as any text may hold. It counts only where it stands alone: "[password]istrator" would
    /// give it away.
    bool isOrdinary() const { return m_isOrdinary; }

    /// Also its start, where a text was cut short. One of less than three characters is found nowhere.
    Places findIn(const QString &text) const;
    /// In text that was read from pixels, where a line may also end or begin in the middle of it.
    Places findInReading(const QString &text) const;

private:
    QString m_text;
    bool m_isOrdinary;
    std::vector<SecretText> m_forms;
};

bool standsAlone(const QString &text, SecretText::Place place);
QString withPasswordMarks(const QString &text, PasswordText::Places places);

} // namespace glovebox
