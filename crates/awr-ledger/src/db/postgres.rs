//! Reading a PostgreSQL URL as libpq does.
//!
//! The driver passes over what it does not know, and so would connect with less protection than
//! was asked for. Here each parameter is kept, known to be harmless, or refused.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::PathBuf;

use sqlx::ConnectOptions as _;
use sqlx::postgres::PgConnectOptions;
use url::Url;

use crate::Error;

const MODES: [&str; 6] = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
/// Those that the driver honours.
const KEPT: [&str; 13] = [
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "sslcert",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "statement-cache-capacity",
    "user",
];
/// The variables that stand in for parameters which bear on safety.
const VARIABLES: [(&str, &str); 12] = [
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGHOSTADDR", "hostaddr"),
    ("PGREQUIREAUTH", "require_auth"),
    ("PGREQUIREPEER", "requirepeer"),
    ("PGREQUIRESSL", "requiressl"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLCRLDIR", "sslcrldir"),
    ("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
];

/// A URL that says all about the connection's protection, and nothing that would be passed over.
pub(super) struct Address {
    /// Without its query.
    base: Url,
    parameters: BTreeMap<String, String>,
    /// The file of the authorities that may vouch for the server.
    pub(super) roots: Option<PathBuf>,
}

impl Address {
    pub(super) fn from_environment(url: &str) -> Result<Self, Error> {
        let mut defaults = BTreeMap::new();
        for (variable, name) in VARIABLES {
            if let Some(value) = std::env::var_os(variable) {
                defaults.insert(name.to_owned(), value.to_string_lossy().into_owned());
            }
        }
        Self::new(url, defaults)
    }

    fn new(url: &str, mut given: BTreeMap<String, String>) -> Result<Self, Error> {
        let mut base = Url::parse(url)
            .map_err(|error| Error::Invalid(format!("the URL cannot be read: {error}")))?;
        for (name, value) in base.query_pairs() {
            given.insert(libpq_name(&name).to_owned(), value.into_owned());
        }
        base.set_query(None);

        let mut parameters = BTreeMap::new();
        for (name, value) in given {
            if KEPT.contains(&&*name) || name.starts_with("options[") {
                parameters.insert(name, value);
            } else if !is_harmless(&name, &value) {
                return Err(unsupported(&name));
            }
        }
        let mut address = Self { base, parameters, roots: None };
        address.settle_tls()?;
        Ok(address)
    }

    fn settle_tls(&mut self) -> Result<(), Error> {
        let chosen = self.parameters.remove("sslmode");
        if chosen.as_deref().is_some_and(|mode| !MODES.contains(&mode)) {
            let modes = MODES.join(", ");
            return Err(Error::Invalid(format!("sslmode and PGSSLMODE must be one of {modes}")));
        }
        let roots = self.parameters.remove("sslrootcert").filter(|file| !file.is_empty());
        let mode = match (chosen.as_deref(), roots.as_deref()) {
            (None | Some("verify-full"), Some("system")) => "verify-full",
            (Some(_), Some("system")) => {
                return Err(Error::Invalid("sslrootcert=system needs sslmode=verify-full".into()));
            }
            (Some("require"), Some(_)) => "verify-ca",
            (Some(mode), _) => mode,
            (None, _) if self.is_local()? => "prefer",
            // PostgreSQL's own default would send the password and the sealing key to anyone in between.
            (None, _) => "verify-full",
        };
        self.parameters.insert("sslmode".into(), mode.into());
        if let Some(file) = roots.filter(|file| file != "system") {
            self.roots = Some(PathBuf::from(&file));
            self.parameters.insert("sslrootcert".into(), file);
        }
        Ok(())
    }

    /// Whether the connection stays on this machine.
    fn is_local(&self) -> Result<bool, Error> {
        let options = self.options()?;
        let host = match self.parameters.get("hostaddr") {
            Some(address) => address,
            None if options.get_socket().is_some() => return Ok(true),
            None => options.get_host().trim_matches(['[', ']']),
        };
        let is_loopback = host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        Ok(is_loopback || host == "localhost" || host.starts_with('/'))
    }

    pub(super) fn options(&self) -> Result<PgConnectOptions, Error> {
        let mut url = self.base.clone();
        url.query_pairs_mut().extend_pairs(&self.parameters);
        let mut options = PgConnectOptions::from_url(&url).map_err(Error::driver)?;
        if self.roots.is_none() {
            // The driver would take `PGSSLROOTCERT=system` for a file's name.
            options = options.ssl_root_cert_from_pem(Vec::new());
        }
        // No column holds a float, and PgBouncer refuses the parameter.
        Ok(options.extra_float_digits(None).disable_statement_logging())
    }

    /// The URL for PostgreSQL's own programs, and apart from it the password, which other users
    /// could read in a command line.
    pub(super) fn for_libpq(&self) -> (String, Option<String>) {
        use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

        let mut url = self.base.clone();
        let mut password =
            url.password().map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned());
        let _ = url.set_password(None);
        let mut query = Vec::new();
        for (name, value) in &self.parameters {
            if name == "password" {
                password = Some(value.clone());
            } else if name != "statement-cache-capacity" && !name.starts_with("options[") {
                query.push(format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)));
            }
        }
        (format!("{url}?{}", query.join("&")), password)
    }
}

/// The driver has further spellings of its own.
fn libpq_name(name: &str) -> &str {
    match name {
        "ssl-mode" => "sslmode",
        "ssl-root-cert" | "ssl-ca" => "sslrootcert",
        "ssl-cert" => "sslcert",
        "ssl-key" => "sslkey",
        name => name,
    }
}

/// Whether a connection is as safe without this parameter.
fn is_harmless(name: &str, value: &str) -> bool {
    match name {
        "client_encoding" | "connect_timeout" | "fallback_application_name" => true,
        "sslcompression" | "sslsni" | "tcp_user_timeout" => true,
        "channel_binding" | "gssencmode" => matches!(value, "disable" | "prefer"),
        "requiressl" => value == "0",
        "ssl_min_protocol_version" => matches!(value, "TLSv1" | "TLSv1.1" | "TLSv1.2"),
        "target_session_attrs" => value == "any",
        _ => name.starts_with("keepalives"),
    }
}

/// A value may be a secret, and so may an odd name: the rest of a password with `&` in it.
fn unsupported(name: &str) -> Error {
    let variable = VARIABLES.iter().find(|(_, parameter)| *parameter == name);
    let named = match variable {
        Some((variable, _)) => format!("{name} (or {variable})"),
        None if name.bytes().all(|it| it.is_ascii_lowercase() || it == b'_') => name.to_owned(),
        None => "a parameter of the URL".to_owned(),
    };
    Error::Invalid(format!(
        "{named} cannot be honoured, so no connection was made; remove it. \
         sslmode=verify-full checks the server's identity"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mode(rest: &str, defaults: &[(&str, &str)]) -> Result<String, String> {
        let defaults = defaults.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        match Address::new(&format!("postgres://{rest}"), defaults.collect()) {
            Ok(address) => Ok(address.parameters["sslmode"].clone()),
            Err(error) => Err(error.to_string()),
        }
    }

    #[test]
    fn tls_is_never_weaker_than_libpq_would_make_it() {
        for (rest, expected) in [
            ("db.example.com/awr", "verify-full"),
            ("localhost/awr?host=db.example.com", "verify-full"),
            ("localhost/awr?hostaddr=192.0.2.1", "verify-full"),
            ("db.example.com/awr?application_name=sslmode=x", "verify-full"),
            ("localhost/awr?sslrootcert=system", "verify-full"),
            ("db/awr?sslmode=require&sslrootcert=ca.pem", "verify-ca"),
            ("db/awr?ssl-mode=disable&channel_binding=prefer&connect_timeout=3", "disable"),
            ("127.0.0.1/awr", "prefer"),
            ("[::1]/awr", "prefer"),
            ("/awr?host=/run", "prefer"),
        ] {
            assert_eq!(mode(rest, &[]).as_deref(), Ok(expected), "{rest}");
        }
        assert_eq!(mode("localhost/awr", &[("hostaddr", "192.0.2.1")]).unwrap(), "verify-full");
        assert_eq!(mode("db/awr?sslmode=disable", &[("sslmode", "")]).unwrap(), "disable");
    }

    #[test]
    fn what_cannot_be_honoured_is_refused_without_its_value() {
        for value in ["", "requrie"] {
            assert!(mode("db/awr", &[("sslmode", value)]).unwrap_err().contains("PGSSLMODE"));
        }
        for pair in ["channel_binding=require", "sslpassword=s3", "sslcrl=s3", "sslmod=s3"] {
            let error = mode(&format!("db/awr?{pair}"), &[]).unwrap_err();
            assert!(error.starts_with(pair.split('=').next().unwrap()) && !error.contains("s3"));
        }
    }

    #[test]
    fn a_command_line_gets_no_password() {
        for url in ["postgres://me:s%203@localhost/awr", "postgres://me@localhost/awr?password=s+3"]
        {
            let (url, password) = Address::new(url, BTreeMap::new()).unwrap().for_libpq();
            assert_eq!(url, "postgres://me@localhost/awr?sslmode=prefer");
            assert_eq!(password.as_deref(), Some("s 3"));
        }
    }
}
