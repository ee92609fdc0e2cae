#include "transfer/HostFiles.h"
#include "base/Files.h"
#include "support/Check.h"
#include "support/Property.h"

#include <QDirIterator>
#include <QTemporaryDir>

using namespace glovebox;
using namespace glovebox::test;

class HostFilesTest : public QObject {
    Q_OBJECT

    static QStringList allUnder(const QString &folder)
    {
        QStringList paths;
        const auto everything = QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot;
        for (QDirIterator files(folder, everything, QDirIterator::Subdirectories); files.hasNext();)
            paths += QDir(folder).relativeFilePath(files.next());
        paths.sort();
        return paths;
    }

private Q_SLOTS:
    void unsafeNamesAreRefused()
    {
        for (const QString &path :
             QStringList{"", "/etc/passwd", "..", "a/../../b", "a//b", "a/", "./a", "a\nb", "\x1b[2J",
                         QString("a") + QChar(0x202e) + "fdp.exe", QString(256, 'a')}) {
            QVERIFY2(!isSafeRelativePath(path), qPrintable(path));
            VERIFY_FAILS(FileTree::unpack(FileTree{{{path}}}.pack()), "not a name");
        }
        QVERIFY(isSafeRelativePath(".config/Grüße 测试/..a"));
        VERIFY_FAILS(FileTree::unpack(FileTree{{{"a"}}}.pack().chopped(1)), "damaged");
    }

    void nothingIsOverwrittenFollowedOrMadeExecutable()
    {
        const QTemporaryDir folder;
        QDir(folder.path()).mkpath("chosen");
        QDir(folder.path()).mkpath("outside");
        VERIFY_OK(writeFile(folder.filePath("chosen/a.tar.gz"), "mine"));
        QFile::link(folder.filePath("outside"), folder.filePath("chosen/linked"));
        QFile::link(folder.filePath("outside/new"), folder.filePath("chosen/dangling"));
        const FileTree tree{{{"a.tar.gz", false, true, "theirs"}, {"linked", true}, {"linked/x"}, {"dangling"}}};
        VERIFY_OK(writeHostFiles(tree, folder.filePath("chosen")));
        QCOMPARE(allUnder(folder.filePath("chosen")).join(','),
                 "a (2).tar.gz,a.tar.gz,dangling,dangling (2),linked,linked (2),linked (2)/x");
        QCOMPARE(readFile(folder.filePath("chosen/a.tar.gz"), KiB).value(), "mine");
        QVERIFY(!QFileInfo(folder.filePath("chosen/a (2).tar.gz")).isExecutable());
        VERIFY_FAILS(writeHostFiles({{{"linked/x"}}}, folder.filePath("chosen")), "not a name");
        QCOMPARE(allUnder(folder.filePath("outside")), QStringList());
    }

    void anyTreeStaysInTheChosenFolder()
    {
        QVERIFY(holds([] {
            const QTemporaryDir folder;
            QDir(folder.path()).mkpath("chosen");
            QFile::link(folder.path(), folder.filePath("chosen/up"));
            FileTree tree;
            for (int entries = *rc::gen::inRange(1, 6); entries > 0; --entries) {
                const auto names = *rc::gen::container<std::vector<std::string>>(
                    *rc::gen::inRange<size_t>(1, 4), rc::gen::element<std::string>("a", "up", "..", ""));
                QStringList path;
                std::ranges::transform(names, std::back_inserter(path), QString::fromStdString);
                tree.entries.push_back({path.join('/'), *rc::gen::arbitrary<bool>()});
            }
            std::ignore = writeHostFiles(tree, folder.filePath("chosen"));
            RC_ASSERT(QDir(folder.path()).entryList(QDir::AllEntries | QDir::NoDotAndDotDot) == QStringList{"chosen"});
        }));
    }

    void linksAndOwnStateDoNotEnter()
    {
        const QTemporaryDir folder;
        const Home home = Home::under(folder.filePath("above/state"));
        QDir().mkpath(home.sessions());
        QDir(folder.path()).mkpath("project");
        VERIFY_OK(writeFile(folder.filePath("project/.hidden"), "x"));
        QFile::link(home.data, folder.filePath("project/link"));
        const FileTree tree = readHostFiles({folder.filePath("project/")}, home).value();
        QCOMPARE(tree.entries.back().path, "project/.hidden");
        QCOMPARE(tree.leftOut, QStringList{"\"project/link\" is a link."});
        for (const QString &path : {folder.filePath("above"), home.sessions(), folder.filePath("project/link")})
            VERIFY_FAILS(readHostFiles({path}, home), "own state");
    }
};

QTEST_GUILESS_MAIN(HostFilesTest)
#include "HostFilesTest.moc"
