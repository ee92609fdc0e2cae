#pragma once

#include "policy/Pattern.h"
#include "policy/Request.h"

#include <optional>

namespace glovebox {

/// One entry of a rule's `require`: a field, and the conditions of which its value must meet one.
class Requirement {
public:
    /// A condition is comparisons (">0, <=1000"), "=~" and a pattern for the whole value, or exact text.
    static Result<Requirement> parse(const QString &field, const QStringList &conditions,
                                     PatternBudget *budget = nullptr);

    const QString &field() const { return m_field; }
    const QStringList &conditions() const { return m_sources; }
    /// The error says what is wrong without quoting the value, which may be a password.
    Result<> check(const QList<Field> &fields) const;

private:
    struct Comparison {
        QString sign;
        long double bound = 0;
    };
    struct Condition {
        QString text;
        QList<Comparison> comparisons;
        std::optional<Pattern> pattern;

        bool accepts(const QString &value) const;
    };

    QString m_field;
    QStringList m_sources;
    QList<Condition> m_conditions;
};

} // namespace glovebox
