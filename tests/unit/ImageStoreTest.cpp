#include "image/ImageStore.h"
#include "base/Units.h"
#include "support/Check.h"
#include "support/TemplateFolder.h"

using namespace glovebox;
using namespace glovebox::test;

namespace {

/// Stands in for mmdebstrap and the script that it runs. It notes what it was asked for, and obeys marker files.
constexpr auto standInBuilder = R"sh(#!/bin/bash
shopt -s nullglob
control=$(dirname "$0")
layers=(layers/*.tar)
echo "${#layers[@]}" >>"$control/runs"
if [[ -e start.tar ]]; then echo '@step unpack'; grep -q layer start.tar || exit 1; fi
for layer in "${layers[@]}"; do echo "@step packages $(basename "$layer" .tar)"; echo layer >"$layer"; done
echo '@step template 0000'
while [[ -e $control/hold ]]; do read -r -t 0.02; (($? > 128)) || exit 1; done
if [[ -e $control/fail ]]; then echo 'setup.sh: no such luck'; exit 1; fi
for part in disk kernel modules; do cat /proc/sys/kernel/random/uuid >"$part"; done
)sh";

} // namespace

class ImageStoreTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        m_user = std::make_unique<TemplateFolder>();
        VERIFY_OK(writeFile(control("mmdebstrap"), standInBuilder));
        QVERIFY(QFile::setPermissions(control("mmdebstrap"), QFile::ReadOwner | QFile::ExeOwner));
        qputenv("PATH", m_user->home().data.toUtf8() + ":/usr/bin:/bin");
        m_store = std::make_unique<ImageStore>(m_user->home());
    }

    void buildsOnceAndReusesLayersAndDisks()
    {
        QVERIFY(!info("minimal").built);
        const auto minimal = ensure("minimal");
        QCOMPARE(ensure("minimal")->hash, minimal->hash);
        QVERIFY(info("minimal").current);
        QVERIFY(info("minimal").sizeOnDisk > 0);
        QVERIFY(!(QFile::permissions(minimal->disk) & QFile::WriteOwner));
        QVERIFY(readFile(minimal->initrd, 64 * MiB)->startsWith("070701"));

        ensure("code");
        m_user->put("mine/template.toml", "extends = 'code'\nstart = ['xclock']");
        QVERIFY(ensure("mine")->hash != ensure("code")->hash);
        m_user->put("mine/setup.sh", "true");
        QVERIFY(info("mine").built && !info("mine").current);
        ensure("mine");
        QCOMPARE(layersBuiltByEachRun(), "1 1 0");
        QCOMPARE(QDir(m_user->home().images()).entryList({"mine.*"}).size(), 1);
    }

    void callersShareABuildThatOutlivesOneOfThem()
    {
        VERIFY_OK(writeFile(control("hold"), {}));
        const CancelToken leave;
        QStringList steps;
        auto first = m_store->ensure("minimal", {}, leave);
        auto second = m_store->ensure("minimal", [&](const BuildProgress &progress) { steps << progress.step; }, {});
        QTRY_VERIFY_WITH_TIMEOUT(steps.contains("Setting up minimal"), 60'000);
        leave.cancel();
        QCOMPARE(finish(std::move(first)).error().kind, ErrorKind::Cancelled);
        QVERIFY(QFile::remove(control("hold")));
        VERIFY_OK(finish(std::move(second)));
        QCOMPARE(layersBuiltByEachRun(), "1");
    }

    void storesThatShareAFolderTakeTurns()
    {
        const TemplateFolder other;
        QVERIFY(QDir().mkpath(m_user->home().images()));
        QVERIFY(QFile::link(m_user->home().images(), other.home().images()));
        ImageStore otherStore(other.home());
        VERIFY_OK(writeFile(control("hold"), {}));
        auto first = m_store->ensure("minimal", {}, {});
        QTRY_COMPARE_WITH_TIMEOUT(layersBuiltByEachRun(), "1", 60'000);
        QString step;
        auto second = otherStore.ensure("minimal", [&](const BuildProgress &progress) { step = progress.step; }, {});
        QTRY_COMPARE_WITH_TIMEOUT(step, "Waiting for another build", 60'000);
        QVERIFY(QFile::remove(control("hold")));
        QCOMPARE(finish(std::move(second)).value()->disk, finish(std::move(first)).value()->disk);
        QCOMPARE(layersBuiltByEachRun(), "1");
    }

    void aCancelledOrFailedBuildKeepsOnlyItsPackages()
    {
        VERIFY_OK(writeFile(control("hold"), {}));
        const CancelToken cancel;
        const auto cancelAtSetUp = [cancel](const BuildProgress &progress) {
            if (progress.step == "Setting up minimal")
                cancel.cancel();
        };
        VERIFY_FAILS(finish(m_store->ensure("minimal", cancelAtSetUp, cancel)), "cancelled");
        QVERIFY(QFile::rename(control("hold"), control("fail")));
        const auto failed = finish(m_store->ensure("minimal", {}, {}));
        VERIFY_FAILS(failed, "failed at the step \"Setting up minimal\"");
        VERIFY_FAILS(failed, "no such luck");
        QVERIFY(!info("minimal").built);
        QVERIFY(QDir(m_user->home().images() + "/work/open").isEmpty());
        QCOMPARE(layersBuiltByEachRun(), "1 0");
    }

    void anImageInUseSurvivesRebuildAndRemove()
    {
        auto old = ensure("minimal");
        const QString oldDisk = old->disk;
        const QByteArray content = readFile(oldDisk, KiB).value();
        const QString newHash = finish(m_store->rebuild("minimal", {}, {})).value()->hash;
        QVERIFY(newHash != old->hash);
        QCOMPARE(ensure("minimal")->hash, newHash);
        QCOMPARE(layersBuiltByEachRun(), "1 1");
        VERIFY_FAILS(finish(m_store->remove("minimal")), "is in use");
        QCOMPARE(readFile(oldDisk, KiB).value(), content);

        old.reset();
        VERIFY_OK(finish(m_store->remove("minimal")));
        QVERIFY(!QFile::exists(oldDisk));
        QVERIFY(QDir(m_user->home().images() + "/layers").isEmpty());
    }

    void damageLeadsToABuild()
    {
        for (const auto part : {&Image::disk, &Image::kernel, &Image::initrd}) {
            const Image before = *ensure("minimal");
            QVERIFY(QFile::remove(before.*part));
            if (part == &Image::disk)
                VERIFY_OK(writeFile(before.disk, "cut short"));
            QVERIFY(!info("minimal").built);
            QVERIFY(ensure("minimal")->hash != before.hash);
        }
        const QString layer = QDir(m_user->home().images() + "/layers").entryInfoList(QDir::Files).value(0).filePath();
        QVERIFY(QFile::remove(layer));
        VERIFY_OK(writeFile(layer, "rubbish"));
        VERIFY_FAILS(finish(m_store->ensure("code", {}, {})), "Unpacking the cached packages");
        VERIFY_OK(finish(m_store->ensure("code", {}, {})));
    }

    void namesAndBrokenTemplatesAreExplained()
    {
        m_user->put("broken/template.toml", "packages = 3");
        m_user->put("code/template.toml", "");
        m_user->put("My Own/template.toml", "");
        VERIFY_FAILS(m_store->checkName("minmal"),
                     "Did you mean \"minimal\"? The templates are: browser, code, desktop");
        QCOMPARE(finish(m_store->remove("*")).error().kind, ErrorKind::NotFound);
        VERIFY_FAILS(finish(m_store->ensure("broken", {}, {})), "template.toml:1");
        QStringList problems;
        for (const TemplateInfo &each : finish(m_store->list()))
            problems << each.problem;
        for (const char *problem : {"packages", "has the name of a built-in template", "Rename its folder"})
            VERIFY_CONTAINS(problems.join('\n'), problem);
    }

private:
    QString control(const QString &name) const { return m_user->home().data + '/' + name; }
    QByteArray layersBuiltByEachRun() const { return readFile(control("runs"), KiB).value_or("").simplified(); }
    std::shared_ptr<const Image> ensure(const QString &name) { return finish(m_store->ensure(name, {}, {})).value(); }

    TemplateInfo info(const QString &name)
    {
        const auto all = finish(m_store->list());
        return all.at(std::ranges::find(all, name, &TemplateInfo::name) - all.begin());
    }

    std::unique_ptr<TemplateFolder> m_user;
    std::unique_ptr<ImageStore> m_store;
};

QTEST_GUILESS_MAIN(ImageStoreTest)
#include "ImageStoreTest.moc"
