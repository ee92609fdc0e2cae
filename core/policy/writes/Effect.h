#pragma once

#include "policy/Request.h"
#include "policy/writes/HarmlessShape.h"

#include <QSet>

namespace glovebox {

inline constexpr auto webSocketShape = "WebSocket";
inline constexpr auto graphQlQueryShape = "GraphQL query";

/// What a request does on its server, as far as its own bytes tell.
struct RequestEffect {
    /// It is not shown to leave the server as it was.
    bool isWrite = false;
    /// Why it is no write, though its method or its words could make it one.
    QString harmless;
    /// Its method, the pattern of its path, and its action or else its fields' names: "POST /wiki.php do=save".
    QString shape;
    /// The shape says what is done, so that allowing it allows one thing.
    bool hasAction = false;
    /// The action, for a person. Empty if only the path has one.
    QString action;
    bool deletes = false;
    /// If it may be an autosave: the same for the later saves of the same document.
    QString series;
    bool isMarkedAsDraft = false;
    bool storesLayout = false;
    /// The hashes of the GraphQL queries that it carries.
    QStringList queryHashes;
};

/// `ownShapes` are a policy's, beside the built-in ones.
RequestEffect effectOf(const Request &request, const QList<HarmlessShape> &ownShapes = {},
                       const QSet<QString> &knownQueries = {});

/// Sets the fields' marks. `typed` is what the agent has typed, in pieces.
void markFields(QList<Field> &fields, const QStringList &typed);
/// Whether the field's value holds the piece, or is a word of it.
bool carriesText(const Field &field, const QString &typed);

} // namespace glovebox
