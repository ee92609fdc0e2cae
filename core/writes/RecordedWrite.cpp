#include "writes/RecordedWrite.h"

#include "base/Text.h"

namespace glovebox {

QString RecordedWrite::cause() const
{
    if (step.seq != 0)
        return isStepInferred ? "After: " + step.summary : step.summary;
    return isFromTakeover ? "A person had taken over" : "No step of the agent";
}

QString RecordedWrite::decision() const
{
    if (!wasSent) {
        const QString why = reason.isEmpty() ? formatted("Rule %1", rule) : reason;
        return times > 1 ? formatted("%1 (%2 times)", why, times) : why;
    }
    if (!by.isEmpty())
        return wasGranted ? by + ", by a grant" : by;
    const QString policy = rule.isEmpty() ? "The policy" : formatted("The policy (%1)", rule);
    return step.approvedBy.isEmpty() ? policy : formatted("%1; %2 approved the step", policy, step.approvedBy);
}

QString RecordedWrite::answer() const
{
    if (!wasSent)
        return "Not sent";
    if (status != 0)
        return formatted("HTTP %1", status);
    return hasEnded ? ("No answer, so it may have happened. " + error).trimmed() : "No answer recorded";
}

QJsonObject RecordedWrite::toJson() const
{
    QJsonObject json{{"seq", seq},           {"time", time},     {"sent", wasSent}, {"site", site},
                     {"headline", headline}, {"method", method}, {"url", url},      {"fields", fields}};
    const auto add = [&json](bool isKnown, const char *name, const QJsonValue &value) {
        if (isKnown)
            json[name] = value;
    };
    for (const auto &[name, text] :
         {std::pair("shape", shape), std::pair("omitted", omitted), std::pair("rule", rule),
          std::pair("reason", reason), std::pair("by", by), std::pair("error", error),
          std::pair("step_summary", step.summary), std::pair("step_approved_by", step.approvedBy)})
        add(!text.isEmpty(), name, text);
    add(step.seq != 0, "step", step.seq);
    add(isStepInferred, "step_inferred", true);
    add(isFromTakeover, "private", true);
    add(wasGranted, "granted", true);
    add(times > 1, "times", times);
    add(status != 0, "status", status);
    return json;
}

} // namespace glovebox
