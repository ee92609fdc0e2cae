#include "policy/Requirement.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace glovebox {

namespace {

/// Only what every server reads alike: no exponent, grouping, space or leading zero, and no digits lost to rounding.
std::optional<long double> plainDecimal(const QString &text)
{
    constexpr qsizetype maxDigits = 18;
    static const QRegularExpression decimal(R"(\A(-?(?:0|[1-9][0-9]*))(?:\.([0-9]+))?\z)");
    const QRegularExpressionMatch match = decimal.match(text);
    QString fraction = match.captured(2);
    fraction.truncate(fraction.lastIndexOf(QRegularExpression("[1-9]")) + 1);
    const QString digits = match.captured(1) + fraction;
    if (!match.hasMatch() || digits.size() > maxDigits)
        return std::nullopt;
    return static_cast<long double>(digits.toLongLong()) / std::pow(10.0L, fraction.size());
}

/// Servers fold case, trim names, cut them at a NUL, and turn dots and spaces into underscores.
QString foldedFieldName(const QString &name)
{
    return name.section(u'\0', 0, 0).trimmed().toCaseFolded().replace('.', '_').replace(' ', '_');
}

} // namespace

Result<Requirement> Requirement::parse(const QString &field, const QStringList &conditions, PatternBudget *budget)
{
    static const QRegularExpression comparison(R"(\A\s*(<=|>=|==|!=|<|>)\s*(\S*)\s*\z)");
    static const QRegularExpression startsWithSign(R"(\A\s*(<|>|==|!=|=<|=>|≤|≥))");
    if (conditions.isEmpty())
        return badInput("An empty list allows no value. List the values that are allowed.");
    Requirement requirement;
    requirement.m_field = field;
    requirement.m_sources = conditions;
    for (const QString &source : conditions) {
        Condition condition{source};
        if (source.startsWith("=~")) {
            GB_LET(condition.pattern, Pattern::compile(source.mid(2).trimmed(), {}, budget));
        } else if (source.contains(startsWithSign)) {
            for (const QString &part : source.split(',')) {
                const QRegularExpressionMatch match = comparison.match(part);
                const auto bound = plainDecimal(match.captured(2));
                if (!bound)
                    return badInput(R"(%1 is not a comparison such as "<=1000" or ">0, <99.5".)", inQuotes(source));
                condition.comparisons += {match.captured(1), *bound};
            }
        }
        requirement.m_conditions += condition;
    }
    return requirement;
}

bool Requirement::Condition::accepts(const QString &value) const
{
    if (pattern)
        return pattern->matchesWhole(value);
    if (comparisons.isEmpty())
        return value == text;
    const auto number = plainDecimal(value);
    return number && std::ranges::all_of(comparisons, [&](const Comparison &one) {
               if (*number == one.bound)
                   return one.sign.endsWith('=') && one.sign != "!=";
               return one.sign == "!=" || one.sign.startsWith(*number < one.bound ? '<' : '>');
           });
}

Result<> Requirement::check(const QList<Field> &fields) const
{
    const QString wanted = foldedFieldName(m_field);
    int count = 0;
    bool allInList = true;
    for (const Field &field : fields) {
        const bool nestsInside = field.name.startsWith(m_field + '.', Qt::CaseInsensitive);
        const bool hidesInside = field.value.contains(';' + m_field + '=', Qt::CaseInsensitive);
        if (foldedFieldName(field.name) != wanted && !nestsInside && !hidesInside)
            continue;
        allInList = allInList && field.isListItem;
        if (field.name != m_field || field.isFile || (++count > 1 && !allInList))
            return failure("The field %1 is repeated or ambiguous.", inQuotes(m_field));
        if (std::ranges::none_of(m_conditions, [&](const Condition &one) { return one.accepts(field.value); }))
            return failure("The field %1 must be %2.", inQuotes(m_field), visibleText(m_sources.join(" or ")));
    }
    if (count == 0)
        return failure("The field %1 is missing.", inQuotes(m_field));
    return {};
}

} // namespace glovebox
