//! The contract's JSON forms of what was found.

use awr_digest::{ContentCheck, Declared};
use serde::{Serialize, Serializer};

use crate::sig::Integrity;
use crate::{Digest, Issue, Issues, SignatureReport, Validation};

/// An [`Integrity`] in the form of the integrity report's schema.
#[derive(Debug, Serialize)]
pub struct IntegrityReport<'a> {
    report_version: &'static str,
    canonicalization: &'static str,
    hash_scope: &'static str,
    content_hash: ContentJson<'a>,
    signatures: Vec<SignatureJson<'a>>,
}

impl<'a> IntegrityReport<'a> {
    /// The report, unless the receipt spells its hash or a signature in a way that the schema
    /// cannot hold. A valid receipt never does.
    pub fn of(integrity: &'a Integrity) -> Option<Self> {
        Some(Self {
            report_version: "agent-work-receipt-integrity-report/v0.1",
            canonicalization: "RFC 8785",
            hash_scope: "receipt_without_integrity",
            content_hash: ContentJson::of(&integrity.content)?,
            signatures: integrity
                .signatures
                .iter()
                .enumerate()
                .map(SignatureJson::of)
                .collect::<Option<_>>()?,
        })
    }
}

fn stated(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

#[derive(Debug, Serialize)]
struct ContentJson<'a> {
    state: &'static str,
    computed: DigestJson<'static, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    declared: Option<DigestJson<'a, &'a str>>,
}

#[derive(Debug, Serialize)]
struct DigestJson<'a, Text> {
    algorithm: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<&'a str>,
    value: Text,
}

impl<'a> ContentJson<'a> {
    fn of(content: &'a ContentCheck) -> Option<Self> {
        let encoding =
            content.declared.as_ref().map_or(Some(Default::default()), Declared::known_encoding)?;
        let declared = match &content.declared {
            Some(declared) => Some(DigestJson {
                algorithm: stated(&declared.algorithm)?,
                encoding: declared.encoding.as_deref(),
                value: stated(&declared.value)?,
            }),
            None => None,
        };
        let computed = DigestJson {
            algorithm: Digest::ALGORITHM,
            encoding: Some(encoding.as_str()),
            value: content.computed.encode(encoding),
        };
        Some(Self { state: content.state.as_str(), computed, declared })
    }
}

#[derive(Debug, Serialize)]
struct SignatureJson<'a> {
    index: usize,
    profile: &'static str,
    algorithm: &'a str,
    encoding: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    key_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attests: Option<&'static str>,
    cryptographic_state: &'static str,
    trust_state: &'static str,
}

impl<'a> SignatureJson<'a> {
    fn of((index, signature): (usize, &'a SignatureReport)) -> Option<Self> {
        Some(Self {
            index,
            profile: awr_sig::PROFILE,
            algorithm: stated(&signature.algorithm)?,
            encoding: stated(&signature.encoding)?,
            key_id: stated(&signature.key_id),
            attests: signature.attests.map(|attests| attests.as_str()),
            cryptographic_state: signature.cryptographic_state.as_str(),
            trust_state: signature.trust_state.as_str(),
        })
    }
}

/// [`Issues`] as the members `issue_count`, `issues` and `issues_truncated`.
#[derive(Debug, Default, Serialize)]
pub struct IssueList<'a> {
    /// How many were found.
    pub issue_count: usize,
    /// Those listed, each as `{path, code, message}`.
    #[serde(serialize_with = "listed")]
    pub issues: &'a [Issue],
    /// Whether more were found than are listed.
    pub issues_truncated: bool,
}

impl<'a> From<&'a Issues> for IssueList<'a> {
    fn from(issues: &'a Issues) -> Self {
        Self {
            issue_count: issues.count(),
            issues: issues.listed(),
            issues_truncated: issues.truncated(),
        }
    }
}

fn listed<S: Serializer>(issues: &[Issue], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Json<'a> {
        path: &'a str,
        code: &'a str,
        message: &'a str,
    }
    serializer.collect_seq(issues.iter().map(|i| Json {
        path: &i.path,
        code: i.code,
        message: &i.message,
    }))
}

impl Serialize for Validation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Valid {
            ok: bool,
            schema_version: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            claim_level: Option<&'static str>,
            highest_supported_claim_level: &'static str,
        }
        #[derive(Serialize)]
        struct Refused<'a> {
            ok: bool,
            #[serde(flatten)]
            issues: IssueList<'a>,
        }
        match self {
            Self::Valid(claims) => Valid {
                ok: true,
                schema_version: claims.version.as_str(),
                claim_level: claims.claim_level.map(|level| level.as_str()),
                highest_supported_claim_level: claims.highest_supported_claim_level.as_str(),
            }
            .serialize(serializer),
            Self::Invalid(issues) => {
                Refused { ok: false, issues: issues.into() }.serialize(serializer)
            }
            Self::Unreadable(_) => {
                Refused { ok: false, issues: IssueList::default() }.serialize(serializer)
            }
        }
    }
}
