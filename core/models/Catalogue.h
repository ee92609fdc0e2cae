#pragma once

#include "base/Home.h"
#include "base/Result.h"
#include "models/Model.h"

#include <vector>

namespace glovebox {

/// What the user typed. Only the name is needed.
struct ModelChoice {
    QString name;
    QString baseUrl;
    QString grammar;
};

/// The user's models.toml over the built-in one.
class Catalogue {
public:
    static QString fileOfUser(const Home &home);
    static Result<Catalogue> load(const Home &home);
    /// `origin` names the user's file in errors.
    static Result<Catalogue> parse(const QByteArray &usersFile, const QString &origin);

    /// The names without wildcards, the user's first.
    QStringList names() const;
    Result<Model> find(const ModelChoice &choice) const;

private:
    /// One for each table. Names may have wildcards, and what one leaves empty comes from a later one.
    std::vector<Model> m_entries;
};

} // namespace glovebox
