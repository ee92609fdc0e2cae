#pragma once

#include <QRegularExpression>

#include <vector>

namespace glovebox {

/// A text to be redacted, in the forms that it takes in a session.
class SecretText {
public:
    struct Place {
        qsizetype start = 0;
        qsizetype length = 0;
    };

    explicit SecretText(const QString &text);

    const QString &text() const { return m_text; }

    /// In any case; escaped for URLs, JSON or HTML; with spaces or hyphens inside; or in Base64.
    std::vector<Place> findIn(const QString &text) const;
    /// In text that was read from pixels: also with look-alikes, and with one in six characters wrong.
    std::vector<Place> findInReading(const QString &text) const;

private:
    QString m_text;
    QList<QRegularExpression> m_forms;
};

/// A text that was cut short may end in the start of a secret.
std::vector<SecretText::Place> cutStartsOf(const QString &secret, const QString &text, Qt::CaseSensitivity cases);

} // namespace glovebox
