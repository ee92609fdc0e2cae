#pragma once

#include "base/Html.h"
#include "exchange/Export.h"

namespace glovebox {

class WriteList;

/// How an entry stands out. `tone` is a class of the style sheet: plain, asked, failed or refused.
struct Standing {
    QString tone = "plain";
    QString label;

    static Standing of(const TimelineEntry &entry);
    bool standsOut() const { return tone != "plain"; }
    Html badge() const { return label.isEmpty() ? Html() : html("<span class='badge %1'>%2</span>", tone, label); }
};

/// From the session's start, as in "1:07".
QString reportTime(const SessionTimeline &timeline, Moment moment);

/// "1 action", "2 actions".
QString counted(qint64 count, const QString &noun);

/// The heading, the counts, the timeline, the writes, and the list of what stands out.
Html reportSummary(const SessionTimeline &timeline, const WriteList &writes, const Verification &verification,
                   const QString &signer);
Html reportWrites(const SessionTimeline &timeline, const WriteList &writes);
Html reportGuestsWord(const SessionTimeline &timeline);
Html reportHosts(const SessionTimeline &timeline);

/// Every entry in order, with its pictures.
Result<> writeReportEntries(SessionTimeline &timeline, OutputFile &file);

} // namespace glovebox
