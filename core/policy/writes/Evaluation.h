#pragma once

#include "policy/Policy.h"
#include "policy/writes/Effect.h"

namespace glovebox {

/// All that follows from a request and a policy alone. It takes time in proportion to the request.
struct RequestReading {
    RequestEffect effect;
    RequestDecision byRules;

    static RequestReading of(const Policy &policy, const Request &request, const CallCounts &calls,
                             const QSet<QString> &knownQueries = {});
    static RequestReading of(const Policy &policy, const Request &request, RequestEffect effect,
                             const CallCounts &calls);
};

/// What the host knows of a request beyond its bytes. The defaults are those of one that the agent has just caused.
struct Circumstances {
    /// An earlier yes to the click or command that led here.
    enum class Cover { None, UnreadableWrite, AnyButDeleting, AnyWrite };

    /// It carries typed text, or follows recent input by the agent or a person.
    bool isProvoked = true;
    /// It follows at once on a click, on Enter or on a command, so it is no autosave unless it says so.
    bool isSubmitted = true;
    /// The verdicts that were put off when a risky click or command was performed.
    QList<Decision> deferred;
    /// That was just now, so that even what looks harmless may be its effect.
    bool isDeferredFresh = false;
    /// The shapes that a person has refused as that effect. A second try is held, however late.
    QStringList refusedShapes;
    Cover cover = Cover::None;
    /// What a person chose on the site's card.
    std::optional<SiteAccess> access;
    QList<GrantScope> grants;
    /// Series of autosaves, WebSockets and carried text that a person has refused.
    QList<GrantScope> refusals;
    /// The other sites, or the files, whose text it would take to a site that has not had it.
    QStringList carriedFrom;

    // By the guest's own word. Without the risky click, it could have sent either unasked.
    /// It only fetches a picture, a style sheet or the like.
    bool loadsPagePart = false;
    /// A beacon, or a page's post to a site that nobody chose.
    bool isTracking = false;
};

struct Evaluation {
    Decision decision;
    /// If it asks: what has to be granted so that requests of this shape pass.
    QList<GrantScope> questions;
    /// If a plain yes is to cover more than this request: the shape that it covers.
    QString standingShape;
    QList<GrantScope> usedGrants;
    bool usesCover = false;
    /// It is taken for the effect of the risky click or command.
    bool answersDeferred = false;
};

/// The verdict on a request to a host that may be reached. Live traffic, probes and replays all get theirs here.
Evaluation evaluateRequest(const Policy &policy, const Request &request, const RequestReading &reading,
                           const Circumstances &circumstances);

SiteAccess accessTo(const Policy &policy, const Endpoint &endpoint, std::optional<SiteAccess> chosen);

Decision trackingDenial();

} // namespace glovebox
