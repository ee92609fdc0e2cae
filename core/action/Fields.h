#pragma once

#include "action/Action.h"

#include <QJsonArray>
#include <QJsonObject>

namespace glovebox {

inline constexpr int mostActionsInCall = 100;
inline constexpr int mostDragPoints = 1000;
inline constexpr int mostNotches = 1000;
inline constexpr int mostKeyRepeats = 1000;
inline constexpr qsizetype longestTypedText = 100'000;
inline constexpr std::chrono::seconds longestWait{300};

/// Reads the arguments that an agent sent. A null counts as absent, and every error names the field.
class Fields {
public:
    explicit Fields(QJsonObject untrusted) : m_object(std::move(untrusted)) {}

    bool has(const QString &name) const;
    /// `name` if it is there, else `other`.
    QString either(const QString &name, const QString &other) const { return has(name) || !has(other) ? name : other; }

    // Without a fallback, the field is required.
    Result<QString> text(const QString &name, std::optional<QString> fallback = {}) const;
    Result<QString> choice(const QString &name, const QStringList &choices, std::optional<QString> fallback = {}) const;
    /// From base64.
    Result<QByteArray> bytes(const QString &name) const;
    Result<bool> flag(const QString &name, bool fallback) const;
    Result<double> number(const QString &name, std::optional<double> fallback = {}) const;
    Result<int> integer(const QString &name, int least, int most, std::optional<int> fallback = {}) const;
    Result<std::chrono::milliseconds> seconds(const QString &name, std::chrono::seconds most,
                                              std::optional<double> fallback = {}) const;
    Result<QJsonArray> list(const QString &name, qsizetype most) const;
    Result<QList<double>> numbers(const QString &name, qsizetype count) const;
    Result<QStringList> texts(const QString &name) const;

    /// A list of key names, or one text with the names joined by "+".
    Result<Chord> chord(const QString &name, LetterCase letterCase = LetterCase::Matters) const;
    /// Like chord(), but absent and empty both mean no keys.
    Result<Chord> heldKeys(const QString &name) const;
    /// "up", "down", "left" or "right", as one notch that way.
    Result<QPoint> direction(const QString &name) const;
    Result<gesture::Type> typedText(const QString &name) const;

private:
    Failure expected(const QString &name, const QString &what) const;

    QJsonObject m_object;
};

/// One notch for each 100 pixels, and at least one for any distance.
Result<int> notchesFor(double pixels);

} // namespace glovebox
