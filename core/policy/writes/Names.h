#pragma once

#include "policy/Pattern.h"

#include <optional>

namespace glovebox {

/// In lower case, with "_" between its words: "editToken" and "edit[token]" are "edit_token".
QString plainName(const QString &untrusted);

/// Plain names, in which "*" stands for any text but "/".
class NameList {
public:
    static Result<NameList> of(const QStringList &entries);

    const QStringList &entries() const { return m_entries; }
    bool isEmpty() const { return m_entries.isEmpty(); }
    bool has(const QString &plain) const { return m_pattern && m_pattern->matchesWhole(plain); }

private:
    QStringList m_entries;
    std::optional<Pattern> m_pattern;
};

} // namespace glovebox
