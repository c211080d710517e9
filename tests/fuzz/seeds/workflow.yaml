format: 1
id: inbox-triage
name: "Inbox triage"
active: yes
schedule: every weekday at 8 am  # or cron
zone: Europe/Berlin
accounts: [me@example.com]
options: {}
orders:
- mail: newsletters
  from: &friends [a@example.com, example.org]
  do: archive
- {mail: asks, teammates: true, mentioning: 'it''s', do: 'move:Work'}
wishes:
  - mail: >
      sales pitches
    do: flag
protected: *friends
error_budget: 2%
threshold: ~
questions_per_day: 10
