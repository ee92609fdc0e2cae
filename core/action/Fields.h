#pragma once

#include "action/Action.h"

#include <QJsonArray>
#include <QJsonObject>

namespace glovebox {

inline constexpr int maxActionsInCall = 100;
inline constexpr int maxDragPoints = 1000;
inline constexpr int maxNotches = 1000;
inline constexpr int maxKeyRepeats = 1000;
inline constexpr qsizetype maxTypedTextLength = 100'000;
inline constexpr std::chrono::seconds maxWait{300};

/// Reads the arguments that an agent sent. A null counts as absent, and every error names the field. Some clients turn
/// every value into a string and some models fill the fields that they do not use with blanks, so both are understood.
class Fields {
public:
    explicit Fields(QJsonObject untrusted) : m_object(std::move(untrusted)) {}

    bool has(const QString &name) const;
    /// It is there, and no blank such as "", [] or "null".
    bool isFilled(const QString &name) const;
    /// Nor is it false, a zero or a list of zeros.
    bool isNonZero(const QString &name) const;
    /// `other` if it says more than `name`.
    QString either(const QString &name, const QString &other) const;
    /// The first field that is not zero or blank and is in `foreign`, or a misspelling of one in `known`, is an error:
    /// to pass over it would do something else than was asked.
    Result<> refuseUnread(const QStringList &known, const QStringList &foreign) const;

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
    /// Empty if absent.
    Result<QJsonObject> object(const QString &name) const;
    Result<QList<double>> numbers(const QString &name, qsizetype count) const;
    Result<QStringList> texts(const QString &name) const;
    /// [x, y], or an object with those two.
    Result<QPointF> point(const QString &name) const;
    Result<QPointF> point(const QString &xName, const QString &yName) const;

    /// A list of key names, or one text with the names joined by "+".
    Result<Chord> chord(const QString &name, LetterCase letterCase = LetterCase::Matters) const;
    /// Like chord(), but a key that is named again is pressed again, and spaces separate chords.
    Result<Action> presses(const QString &name, LetterCase letterCase = LetterCase::Matters, int repeat = 1) const;
    /// Like chord(), but absent and empty both mean no keys.
    Result<Chord> heldKeys(const QString &name) const;
    /// "up", "down", "left" or "right", as one notch that way.
    Result<QPoint> direction(const QString &name) const;
    Result<gesture::Type> typedText(const QString &name) const;

private:
    /// The value, or the one that it spells if it is a string.
    QJsonValue unquoted(const QString &name) const;
    Failure expected(const QString &name, const QString &what) const;

    QJsonObject m_object;
};

/// One notch for each 100 pixels, and at least one for any distance.
Result<int> notchesFor(double pixels);

} // namespace glovebox
