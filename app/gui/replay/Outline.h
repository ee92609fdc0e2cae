#pragma once

#include "look/Colors.h"
#include "record/SessionReader.h"

#include <atomic>
#include <vector>

namespace glovebox {

/// The timeline shows the first four.
enum class Lane : quint8 { Actions, Decisions, Network, Transfers, GuestReports, None };

/// One row of a replay, without its words.
struct ReplayStep {
    qint64 seq = 0;
    Moment moment = 0;
    /// When its verdict became final, and when its result came.
    Moment decided = 0;
    Moment end = 0;
    /// Hashes of what an action did and how that went: with its place, and with its label instead. 0 if it has none.
    quint32 byPlace = 0;
    quint32 byLabel = 0;
    Lane lane = Lane::None;
    Tone tone = Tone::Plain;
    /// Plain unless a rule held or refused it.
    Tone decision = Tone::Plain;

    bool isIn(Lane other) const { return lane == other || (other == Lane::Decisions && decision != Tone::Plain); }
    bool isAction() const { return byPlace != 0; }
    /// Two clicks on the same words are the same, wherever exactly they landed.
    bool didTheSameAs(const ReplayStep &other) const
    {
        return byLabel != 0 && other.byLabel != 0 ? byLabel == other.byLabel : byPlace == other.byPlace;
    }
    bool wasRefused() const { return tone == Tone::Danger; }
};

/// The shape of a whole session. It is all that a replay holds of it: texts and pictures are read as they are shown.
struct Outline {
    struct Stretch {
        Moment from = 0;
        Moment to = 0;
    };

    /// A request has text that an earlier step brought in.
    struct Link {
        int origin = 0;
        int request = 0;
    };

    /// By time and by `seq` alike.
    std::vector<ReplayStep> steps;
    /// Where neither the agent nor a person did anything.
    std::vector<Stretch> idle;
    std::vector<Link> links;

    static Result<Outline> read(SessionReader &reader, const Span &span, const std::atomic_bool &stop);

    int size() const { return static_cast<int>(steps.size()); }
    /// The last step at or before, or -1.
    int stepAt(Moment moment) const;
    int stepOf(qint64 seq) const;
    /// When the agent next saw the screen, or acted on it, once this step was over.
    std::optional<Moment> firstLookAfter(int step) const;
    /// The end of the idle stretch that `moment` lies in; `moment` itself if there is none.
    Moment pastIdle(Moment moment) const;
};

/// Hours if there are any, minutes and seconds, as in "2:05".
QString clockTime(qint64 milliseconds, bool withTenths = false);

} // namespace glovebox
