#pragma once

#include "base/Result.h"

#include <QStringList>

#include <chrono>
#include <variant>
#include <vector>

namespace glovebox {

/// A value in a TOML file that a user wrote. Every error names the file, the line and the key.
class TomlValue {
public:
    /// `origin` names the file in errors.
    static Result<TomlValue> parse(const QByteArray &content, const QString &origin);

    bool isPresent() const { return m_type != Type::Absent; }
    bool isTable() const { return m_type == Type::Table; }
    bool isList() const { return m_type == Type::List; }
    bool isNumber() const { return m_type == Type::Integer || m_type == Type::Real; }
    bool isBoolean() const { return m_type == Type::Boolean; }
    const QString &key() const { return m_key; }
    int line() const { return m_line; }

    /// A table's member, which may be absent.
    TomlValue operator[](const QString &key) const;
    /// A table's members or a list's items, in the file's order.
    const std::vector<TomlValue> &children() const & { return m_children; }
    std::vector<TomlValue> children() && { return std::move(m_children); }
    /// A list's items, or this value alone, or nothing if it is absent.
    std::vector<TomlValue> oneOrMany() const;

    /// Passes for an absent value, and for a table with no keys but these.
    Result<> expectTable(const QStringList &knownKeys) const;

    Result<QString> toText() const;
    Result<QStringList> toTextList() const;
    /// One of `choices`, whatever its case in the file.
    Result<QString> toChoice(const QStringList &choices) const;
    Result<bool> toBoolean() const;
    Result<double> toNumber() const;
    Result<qint64> toInteger(qint64 least, qint64 most) const;
    Result<qint64> toSize() const;
    Result<std::chrono::milliseconds> toDuration() const;

    /// "file:line: key: problem"
    Failure error(const QString &problem) const;

    /// The result, with this value's place in front of its error.
    template <typename T>
    Result<T> placed(Result<T> result) const
    {
        return result ? std::move(result) : error(result.error().message);
    }

private:
    enum class Type { Absent, Table, List, Text, Integer, Real, Boolean, Date };
    friend struct TomlConverter;

    Failure mismatch(const QString &expected) const;

    Type m_type = Type::Absent;
    std::variant<QString, qint64, double, bool> m_scalar;
    std::vector<TomlValue> m_children;
    QString m_origin;
    QString m_path;
    QString m_key;
    int m_line = 0;
};

} // namespace glovebox
