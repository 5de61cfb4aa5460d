//! A database of a test's own, and the commands that administer it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use sqlx::{AnyConnection, AssertSqlSafe, Connection as _};
use tempfile::TempDir;

use super::{Client, Server};

pub(crate) struct Database {
    folder: TempDir,
    /// The PostgreSQL server's URL, and the database's name.
    postgres: Option<(String, String)>,
}

fn runtime() -> tokio::runtime::Runtime {
    sqlx::any::install_default_drivers();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

fn execute(url: &str, statement: String) -> Result<(), sqlx::Error> {
    runtime().block_on(async {
        let mut connection = AnyConnection::connect(url).await?;
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
        connection.close().await
    })
}

impl Database {
    pub(crate) fn sqlite() -> Self {
        Self { folder: TempDir::new().unwrap(), postgres: None }
    }

    pub(crate) fn postgres() -> Self {
        let server =
            std::env::var("AWR_TEST_POSTGRES").expect("AWR_TEST_POSTGRES is a postgres:// URL");
        let folder = TempDir::with_prefix("awr_test_").unwrap();
        let name = folder.path().file_name().unwrap().to_str().unwrap().to_lowercase();
        let database = Self { folder, postgres: Some((server, name)) };
        database.on_server("CREATE DATABASE {name}");
        database
    }

    pub(crate) fn is_sqlite(&self) -> bool {
        self.postgres.is_none()
    }

    /// A path in the test's own folder.
    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn location(&self) -> String {
        match &self.postgres {
            Some((server, name)) => {
                format!("{server}{}dbname={name}", if server.contains('?') { '&' } else { '?' })
            }
            None => self.file("awr.db").display().to_string(),
        }
    }

    /// Runs SQL in the database, behind the server's back.
    pub(crate) fn execute(&self, statement: &str) {
        let scheme = if self.is_sqlite() { "sqlite:" } else { "" };
        execute(&format!("{scheme}{}", self.location()), statement.to_owned()).unwrap();
    }

    /// Runs `work` while another connection is in the middle of reading the SQLite file.
    pub(crate) fn beside_a_reader<T>(&self, work: impl FnOnce() -> T) -> T {
        runtime().block_on(async {
            let url = format!("sqlite:{}", self.location());
            let mut connection = AnyConnection::connect(&url).await.unwrap();
            let read = sqlx::raw_sql("BEGIN; SELECT COUNT(*) FROM workspaces");
            read.execute(&mut connection).await.unwrap();
            let result = work();
            connection.close().await.unwrap();
            result
        })
    }

    /// Fills this new database from a backup.
    pub(crate) fn restore(&self, backup: &Path) {
        if self.is_sqlite() {
            std::fs::copy(backup, self.file("awr.db")).unwrap();
            return;
        }
        let mut psql = self.program("psql");
        psql.args([&self.location(), "--set", "ON_ERROR_STOP=1", "--file"]).arg(backup);
        let output = psql.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Puts the backup `name`, of the test's folder, in this database's place. No server may run.
    pub(crate) fn roll_back_to(&self, name: &str) {
        if self.is_sqlite() {
            for side_file in ["awr.db-wal", "awr.db-shm"] {
                let _ = std::fs::remove_file(self.file(side_file));
            }
        } else {
            self.on_server("DROP DATABASE {name} WITH (FORCE)");
            self.on_server("CREATE DATABASE {name}");
        }
        self.restore(&self.file(name));
    }

    /// Runs SQL about the database `{name}` on its PostgreSQL server.
    pub(crate) fn on_server(&self, statement: &str) {
        let (server, name) = self.postgres.as_ref().unwrap();
        execute(server, statement.replace("{name}", name)).unwrap();
    }

    /// `program`, with this database in its environment.
    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env("AWR_DATABASE_URL", self.location())
            .env("XDG_STATE_HOME", self.file("state-home"))
            .env_remove("AWR_LOG");
        command
    }

    pub(crate) fn attempt(&self, args: &str) -> Output {
        self.program(Server::BINARY).args(args.split(' ')).output().unwrap()
    }

    /// Runs a command that must succeed, and returns what it prints.
    pub(crate) fn run(&self, args: &str) -> String {
        let output = self.attempt(args);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command that must fail, and returns its complaint.
    pub(crate) fn fail(&self, args: &str) -> String {
        let output = self.attempt(args);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }

    pub(crate) fn key(&self, workspace: &str) -> String {
        self.run(&format!("key create --workspace {workspace}")).trim().to_owned()
    }

    /// A server, and a client with a key to the default workspace.
    pub(crate) fn serve(&self) -> (Server, Client) {
        let server = Server::start(self);
        let client = server.client().key(&self.key("default"));
        (server, client)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some((server, name)) = &self.postgres {
            let _ = execute(server, format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}
