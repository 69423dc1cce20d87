# The page's words for each part of a terminal file. The parts' types and defaults come from the schema.
#
# Fields are shown in the order in which they stand here.
# Of a model:  noun, the `columns` that its table shows, and the key for which a `short` value stands.
# Of a field:  label, hint, the kind of name that it `defines` or `refers_to`, and the labels of its `choices`.
# Of a list or a mapping, also: what to say if it is `empty`, whether it `is_ordered`, and its `key` and `item`.

Terminal:
  fields:
    format: {label: Format of the file}
    name: {label: Name of the terminal, hint: Reports call it this.}
    airport: {label: Airport code, hint: It picks this airport's flights from a schedule of several.}
    timezone: {label: Time zone, refers_to: timezone}
    assumptions: {label: Assumptions, hint: Reports repeat these sentences.}
    measured: {label: What you have measured, hint: Reports mark everything else as assumed., refers_to: measurable}
    walking_m_s: {label: Walking speed (m/s), hint: This is on an empty floor.}
    slowest_walk: {label: Speed in the densest crowd (%), hint: "With 100%, crowds slow nobody."}
    areas:
      label: Areas
      hint: An area is a room or a part of one. Its floor space follows from its outline, unless you give it.
      empty: There are no areas yet. Draw the halls, the checkpoints and the gates on the plan.
    links:
      label: Links
      hint: >-
        A link is a walk between two areas. Its length is the straight line between their centres, unless you
        give it. A link that leads on from a checkpoint is one-way.
    facilities:
      label: Facilities
      hint: A facility is a group of desks, lanes, booths, belts or seats with one queue.
      empty: There are no facilities yet. Add the desks, lanes and gates to their areas.
    stages:
      label: Stages
      hint: A stage is something that a passenger must get done, at any facility of the right kind.
      empty: There are no stages yet. Have them suggested from your facilities, or add them.
    passenger_types:
      label: Passenger types
      hint: A passenger type says where some passengers come in, and which stages they take.
      empty: There are no passenger types yet. Have them suggested from your facilities, or add them.
    traits:
      label: Traits
      hint: >-
        A trait is a way in which passengers differ, such as their cabin. Each passenger has one of its values.
        One value may have no share, and then takes the rest.
      key: {label: Trait, noun: trait}
      item: {label: Values, key: {label: Value, noun: value, defines: group}}
    party_sizes: &party_sizes
      label: Party sizes
      hint: A party walks, chooses and queues together.
      key: {label: People in the party, noun: party size}
      item: {label: Share of the parties (%)}
    sectors:
      label: Sectors
      hint: A sector is a kind of flight, such as Schengen. The first is the home one.
      is_ordered: true
    rules:
      label: Rules for flights
      hint: Flights that meet all of a rule's conditions are handled as it says. In a name, * stands for anything.
      is_ordered: true
    deboarding: {label: How arriving passengers get off}
    connections: {label: Connections, hint: These hold where no table of connections says otherwise.}
    zones:
      label: Zones
      hint: A flight in a zone uses only that zone's facilities, of each kind that it has.
      key: {label: Zone, noun: zone, defines: zone}
      item: {label: Facilities, refers_to: place}
    boarding: {label: Boarding}
    demand: {label: Demand, hint: A calibration can fit these to your counts.}
    standards:
      label: Targets and Level of Service
      hint: A kind of facility that is not listed has the usual standard.
      key: {label: Kind, noun: standard, refers_to: standard}
    behaviour: {label: How passengers choose, hint: A fit keeps the settings that it was made with.}
    columns:
      label: Unusual headers in your tables
      key: {label: Column, noun: column}
      item: {label: Your headers}
    skip: {label: Headers and sensors to leave out}

Area:
  noun: area
  columns: [id, name, inside, floor_m2, region]
  fields:
    id: {label: Name, defines: area}
    name: {label: Longer name}
    floor_m2: {label: Floor space (m²), hint: "Leave it blank, and it follows from the outline."}
    x_m: {label: Centre from west to east (m)}
    y_m: {label: Centre from south to north (m)}
    outline:
      label: Outline
      hint: The corners stand in their order along the walls.
      is_ordered: true
      item: {label: "East, north (m)", noun: corner}
    inside: {label: Inside, hint: That area's count includes this one's., refers_to: area}
    background: {label: Staff and greeters, hint: A sensor counts them too.}
    sensors: {label: Names in your counts}
    region: {label: Region, hint: "A stage can keep to a region, such as landside.", refers_to: region}
    waits_filed_under:
      label: A wait is reported at the time of
      choices: {joining: Joining the queue, leaving: Leaving the queue, flight: The flight}
    waits_include_deboarding: {label: Waits include getting off the aircraft}

Link:
  noun: link
  columns: [from, to, length_m, one_way]
  fields:
    from: {label: From, refers_to: area}
    to: {label: To, refers_to: area}
    length_m: {label: Length (m)}
    one_way: {label: One-way}

Facility:
  noun: facility
  columns: [area, kind, servers, service_s, id]
  fields:
    id: {label: Own name, defines: facility}
    kind: {label: Kind, refers_to: kind}
    area: {label: Area, refers_to: area}
    servers: {label: "Desks, lanes or seats"}
    service_s: {label: Service time (s)}
    only_for: {label: Only for, refers_to: group}
    priority_for: {label: Priority for, refers_to: group}
    staff: {label: Staff for each open desk or lane}
    fit_service: {label: Fit the service time to my counts}
    service_international_s: {label: Service time if international (s)}
    distribution:
      label: Service times are
      choices: {lognormal: Log-normal, exponential: Exponential, fixed: All the same}
    service_cv: {label: Spread of the service times, hint: This is their standard deviation over their mean.}
    passage_s: {label: Time to pass through (s), hint: The passenger stays so much longer while the next is served.}
    queue_places: {label: Places in the queue, hint: By default they follow from the floor space.}
    open: {label: Opening hours, empty: It is always open., is_ordered: true}
    service_factor:
      label: Groups who take longer here
      key: {label: Group, noun: group, refers_to: group}
      item: {label: Times as long}
    party_factor: {label: Each further party member (%), hint: This share of a service time is added.}
    rejects: {label: Sent on to a booth (%), hint: An e-gate rejects some passengers.}
    first_bag_min: {label: First bag (min after arrival), hint: This is for a baggage reclaim.}
    last_bag_min: {label: Last bag (min after arrival), hint: This is for a baggage reclaim.}
    pace: {label: Pace, hint: The service time may change with the clock and the load.}
    fit_pace: {label: Fit the pace to my waits}

Window:
  noun: opening
  columns: [from, to, servers]
  fields:
    from: {label: From}
    to: {label: To}
    servers: {label: Desks or lanes open}

Pace:
  fields:
    by_hour: {label: Factors by hour, hint: Give 24 from midnight.}
    by_weekday: {label: Factors by weekday, hint: Give 7 from Monday.}
    elasticity: {label: Gain from more desks or lanes, hint: "With 0.5, four serve twice as many as one."}
    elasticity_sd: {label: Doubt about that gain}
    at_servers: {label: Desks or lanes open at the usual pace}
    speed_up: {label: Faster for each ten minutes of queue (%)}
    variation: {label: Variation by chance, hint: These are standard deviations of a logarithm.}

CountError:
  fields:
    day_sd: {label: Between days}
    hour_sd: {label: Between hours}
    hourly_sd: {label: By hour, hint: Give 24 from midnight.}

Stage:
  noun: stage
  columns: [id, process, closes_min, one_way]
  fields:
    id: {label: Name, defines: stage}
    process: {label: Done at, refers_to: kind}
    stops: {label: Stops allowed before it, refers_to: stop}
    one_way: {label: Checkpoint}
    closes_min: {label: Closes (min before departure)}
    regions: {label: Regions, hint: Its walks and stops keep to these., refers_to: region}

Attributes:
  fields:
    walking_m_s: {label: Walking speed (m/s)}
    service_factor:
      label: Where they take longer
      short: all
      key: {label: Kind, noun: kind of facility, refers_to: kind or all}
      item: {label: Times as long}
    show_up: {label: When they show up}
    bags: {label: Bags in the hold}

PassengerType:
  noun: passenger type
  columns: [id, share, entrances, stages]
  fields:
    id: {label: Name, defines: group}
    share: {label: Share (%)}
    journey: {label: Journey, choices: {departing: Departing, arriving: Arriving, connecting: Connecting}}
    stages: {label: Stages, empty: Add the stages that they take., is_ordered: true}
    entrances: {label: Entrances, refers_to: area}
    flights: {label: Sector of their flights, refers_to: sector or all}
    party_sizes: *party_sizes

Step:
  noun: step
  columns: [stage, only_for]
  short: stage
  fields:
    stage: {label: Stage, refers_to: stage}
    only_for: {label: Only for, refers_to: group}

TraitValue:
  columns: [share]
  short: share
  fields:
    share: {label: Share (%), short: all, key: {label: Sector, refers_to: sector or all}}

Sector:
  noun: sector
  columns: [id, international]
  short: id
  fields:
    id: {label: Name, defines: sector}
    international: {label: International}
    show_up: {label: When its passengers show up}

ShowUp:
  fields:
    median_min: {label: Median (min before departure)}
    spread: {label: Spread, hint: This is the standard deviation of the logarithm.}
    percent_by_min:
      label: Or a curve of your own
      hint: Each band starts where the one before it ends.
      key: {label: Up to (min before departure), noun: band}
      item: {label: Percent of the passengers}

AssumedDemand:
  fields:
    load_factor: {label: Seats taken (%)}
    show_up: {label: When passengers show up}
    show_up_international: {label: When they show up for international flights}
    show_up_early: {label: When they show up for early domestic flights}
    early_until: {label: Early flights leave by}

FlightRule:
  noun: rule
  columns: [gate, airline, direction, use]
  fields:
    flight: {label: Flights}
    airline: {label: Airlines}
    gate: {label: Gates}
    zone: {label: Zones, refers_to: zone}
    sector: {label: Sectors, refers_to: sector}
    direction: {label: Direction, choices: {departure: Departures, arrival: Arrivals}}
    least_seats: {label: Fewest seats}
    use: {label: They use, refers_to: place}
    entrance: {label: Arrivals come in at, refers_to: area}
    deboarding: {label: How they get off}

Deboarding:
  fields:
    by: {label: They come by, choices: {door: Bridge or stairs, bus: Bus}}
    after_min: {label: First passenger (min after arrival)}
    doors: {label: Doors}
    per_door_min: {label: Passengers a minute at each door}
    bus_passengers: {label: Passengers in a bus}
    bus_every_min: {label: Minutes between buses}

ConnectionTimes:
  fields:
    shortest_min: {label: Shortest connection (min)}
    usual_min: {label: Usual connection (min)}
    longest_min: {label: Longest connection (min)}
    share: {label: Passengers who connect (%)}

Boarding:
  fields:
    opens_min: {label: Gate opens (min before departure)}
    closes_min: {label: Gate closes (min before departure)}

Standard:
  columns: [target_min, target_share, m2_per_person, wait_min]
  fields:
    m2_per_person: {label: "Optimum space from, to (m² each)"}
    wait_min: {label: "Optimum wait from, to (min)"}
    target_min: {label: Target wait (min)}
    target_share: {label: Passengers within it (%)}

Behaviour:
  fields:
    free_time_min: {label: Limited and sufficient free time (min), hint: Give two numbers.}
    queue_min: {label: Short and long queue (min), hint: Give two numbers.}
    margin_min: {label: Time kept in hand (min)}
    learner: {label: Learner, choices: {maxq: MAXQ, flat: Flat Q-learning}}
    rehearsals: {label: Rehearsals}
    alpha: {label: Learning rate}
    gamma: {label: Discount}
