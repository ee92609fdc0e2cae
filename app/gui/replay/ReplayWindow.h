#pragma once

#include "Surroundings.h"
#include "record/SearchIndex.h"
#include "replay/Player.h"
#include "replay/StepDetails.h"
#include "screen/Mark.h"

namespace glovebox {

class Banner;
class Label;
class ScreenView;
class StepList;
class Timeline;
class WritesPanel;

/// Plays one session file, with no engine and no VM. It deletes itself when closed.
class ReplayWindow : public QWidget {
    Q_OBJECT

public:
    ReplayWindow(const Installation &installation, const QString &path);
    ~ReplayWindow() override;

    /// Goes to the hit's moment and marks its place, as soon as the steps are known. A `seq` is enough.
    void showHit(const SearchHit &hit);
    /// Goes to a request or a transfer, at the moment when the screen showed what it brought.
    void showOrigin(qint64 seq);

protected:
    void closeEvent(QCloseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    using Picture = StepDetails::Picture;

    void layOut();
    QWidget *makeHeader();
    QWidget *makeTransport();
    void showOpened();
    void showOutlined();
    void showWrites(const Result<WriteList> &writes);
    void complain(const QString &message);

    /// Stops, and goes to the step's moment.
    void goToStep(int step);
    void goToEvent(qint64 seq);
    void goToNextRefusal();
    void scrubTo(Moment moment);
    void selectAt(Moment moment);
    void select(int step);
    void takeRecord(const Result<StepRecord> &record, bool isLatest);
    void enlarge(std::optional<Picture> picture);
    void showStage();
    QString stageCaption() const;

    Installation m_installation;
    Recording m_recording;
    Player m_player;
    LatestOnly<Result<StepRecord>> m_records;
    QWidget *m_body = nullptr;
    QWidget *m_tools = nullptr;
    Label *m_title;
    Label *m_particulars;
    Label *m_caption;
    Banner *m_alteration;
    Banner *m_notice;
    StepList *m_list;
    ScreenView *m_screen;
    StepDetails *m_details;
    Timeline *m_timeline;
    WritesPanel *m_writes;

    int m_step = -1;
    /// Empty until that of `m_step` has been read.
    StepRecord m_record;
    std::optional<Picture> m_enlarged;
    std::optional<SearchHit> m_hit;
    qint64 m_originSeq = 0;
    qint64 m_alteredSeq = 0;
};

} // namespace glovebox
