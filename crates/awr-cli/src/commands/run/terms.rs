//! What the caller declares about the work. `awr run` cannot see any of it.

use std::str::FromStr;

use awr_model::receipt::{
    ActorId, ActorType, Authority, AuthorityMode, AuthorityStatus, Cost, Money, Scope,
};

#[derive(clap::Args)]
pub(super) struct Terms {
    /// What was asked [default: to run the program]
    #[arg(long, value_name = "TEXT")]
    pub(super) intent: Option<String>,

    /// Who does the work [default: agent:<key id>; with the key of `awr init`, agent:<program>]
    #[arg(long, value_name = "TYPE:ID")]
    pub(super) actor: Option<ActorId>,

    /// What the work cost, such as USD:1.25 [default: as in the usage file, or unknown]
    #[arg(long, value_name = "CURRENCY:AMOUNT", value_parser = money)]
    cost: Option<Money>,

    /// How the work was allowed: explicit, delegated, inherited, policy or none; then, unless it
    /// is granted, restricted, denied or expired [default: unknown]
    #[arg(long, value_name = "MODE[:STATUS]")]
    authority: Option<Grant>,

    /// Who gave the authority
    #[arg(long, value_name = "TYPE:ID", requires = "authority")]
    delegated_by: Option<ActorId>,

    /// The most that the authority allows the work to cost
    #[arg(long, value_name = "CURRENCY:AMOUNT", value_parser = money, requires = "authority")]
    spend_limit: Option<Money>,

    /// When the authority ends, such as 2027-01-31T18:00:00Z
    #[arg(long, value_name = "TIME", requires = "authority")]
    valid_until: Option<String>,
}

#[derive(Clone, Copy)]
struct Grant(AuthorityMode, AuthorityStatus);

impl Terms {
    /// The caller's word on the cost, or else what the command `reported`.
    pub(super) fn cost(&self, reported: Option<&Money>) -> Cost {
        match self.cost.as_ref().or(reported) {
            Some(money) => Cost::new(&money.currency, money.amount),
            None => Cost::unknown(),
        }
    }

    /// The defaults under the key of `awr init`, which all the agents of `owner` share.
    pub(super) fn work_for(&mut self, owner: ActorId, program: String) {
        self.actor.get_or_insert(ActorId { kind: ActorType::Agent, id: program });
        if let Some(Grant(AuthorityMode::Delegated, _)) = self.authority {
            self.delegated_by.get_or_insert(owner);
        }
    }

    pub(super) fn authority(&self) -> Authority {
        let Some(Grant(mode, status)) = self.authority else { return Authority::unknown() };
        let mut authority = Authority::new(mode, status, Scope::new());
        authority.scope.spend_limit = self.spend_limit.clone();
        authority.delegated_by = self.delegated_by.clone().map(Into::into);
        authority.valid_until = self.valid_until.as_deref().map(Into::into);
        authority
    }
}

impl FromStr for Grant {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (mode, status) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        let mode = AuthorityMode::named(mode)
            .ok_or("MODE is explicit, delegated, inherited, policy, none or unknown")?;
        let status = match (status, mode) {
            (None, AuthorityMode::None | AuthorityMode::Unknown) => AuthorityStatus::Unknown,
            (None, _) => AuthorityStatus::Granted,
            (Some(status), _) => AuthorityStatus::named(status)
                .ok_or("STATUS is granted, restricted, denied, expired or unknown")?,
        };
        Ok(Self(mode, status))
    }
}

/// `USD:1.25`, or `1.25 USD` as people say it. Validation judges the currency's code.
pub(super) fn money(text: &str) -> Result<Money, &'static str> {
    let amount = |text: &str| text.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    let parts = text.split_once([':', '=', ' ']).and_then(|(first, second)| {
        amount(second).map(|it| (first, it)).or_else(|| Some((second, amount(first)?)))
    });
    let money = parts.map(|(currency, amount)| Money::new(currency.to_ascii_uppercase(), amount));
    money.ok_or("expected a currency and an amount of 0 or more, such as USD:1.25")
}
