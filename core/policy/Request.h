#pragma once

#include "policy/Host.h"

#include <QJsonObject>
#include <QList>

namespace glovebox {

/// A value from the query or the body. Nested names are joined with dots.
struct Field {
    QString name;
    /// For a file, its name.
    QString value;
    bool isFile = false;
    /// One of a list's items, which share a name.
    bool isListItem = false;

    // For a person. markFields() sets these.
    bool isTyped = false;
    /// It is empty, or a form's token.
    bool isFolded = false;
    bool isPassword = false;

    bool operator==(const Field &) const = default;
};

/// An HTTP request as rules see it. Everything in it comes from the guest.
struct Request {
    QString method;
    Endpoint endpoint;
    bool isSecure = false;
    /// Decoded, with no dot segments, doubled slashes or final slash.
    QString path;
    /// Servers disagree about which resource the path names.
    bool hasAmbiguousPath = false;
    /// Decoded, and otherwise as sent.
    QString literalPath;
    /// Those of the query come first.
    QList<Field> fields;
    qsizetype queryFieldCount = 0;
    /// Why `fields` may not be all that the server will read. Empty if they are.
    QString unreadable;
    bool hasUnreadableQuery = false;
    /// A forgiving server may find fields that we do not, in a body that looks like a form or JSON.
    bool mayHideFields = false;
    /// What method-override headers ask the server to take the method for.
    QStringList methodOverrides;
    /// What headers such as SOAPAction ask the server to do.
    QStringList headerActions;
    bool opensWebSocket = false;
    /// It carries a file, or more data than a form does.
    bool isUpload = false;

    /// `target` is the path and the query as sent.
    static Request fromTarget(const QString &method, const Endpoint &endpoint, bool isSecure, const QByteArray &target);
    /// From {"method", "url", "headers"}, and "fields" or "body".
    static Result<Request> fromProbe(const QJsonObject &probe);

    /// Notes a header that changes what the server takes the request for.
    void readHeader(const QByteArray &name, const QByteArray &value);
    /// Adds the fields of a form, multipart or JSON body.
    void readBody(const QByteArray &contentType, const QByteArray &body);
    enum class Unopened { Compressed, TooLarge };
    /// In place of readBody(). `start` is as much as is at hand.
    void leaveBodyUnopened(const QByteArray &contentType, const QByteArray &start, Unopened why);

    /// Whether it is meant to be git's negotiation of a fetch.
    bool isSentAsGitFetch(const QByteArray &contentType) const;

    /// The method, and all that the server may take it for.
    QStringList possibleMethods() const;
    bool changesState() const;
    /// Without the query.
    QString url() const;
};

/// Sets `ambiguous` if servers would disagree about the result.
QString normalisedPath(const QByteArray &rawPath, bool &ambiguous);

} // namespace glovebox
